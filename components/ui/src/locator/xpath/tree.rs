//! A screen as XPath sees it: the document, Android's `hierarchy` wrapper, elements and attributes.
//! iOS has no wrapper, because Appium adds `AppiumAUT` only to the source that it hands out.

use super::{Axis, NodeTest};
use crate::locator::attributes::{self, has_tag};
use crate::{Platform, Screen};

/// Ordered as in the document.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Node {
    Document,
    Wrapper,
    /// An element, or the nth of its attributes.
    Element(usize, Option<usize>),
}

#[derive(Clone, Copy)]
pub struct Tree<'a>(pub &'a Screen);

impl Node {
    pub fn element(self) -> Option<usize> {
        if let Self::Element(element, None) = self { Some(element) } else { None }
    }

    fn is_attribute(self) -> bool {
        matches!(self, Self::Element(_, Some(_)))
    }
}

impl<'a> Tree<'a> {
    /// Adds the nodes on the axis, nearest first.
    pub fn walk(self, from: Node, axis: Axis, nodes: &mut Vec<Node>) {
        let node = |element| Node::Element(element, None);
        let count = self.0.elements().len();
        let is_above_wrapper = from == Node::Document && self.top() == Node::Wrapper;
        if matches!(axis, Axis::Itself | Axis::AncestorOrSelf | Axis::DescendantOrSelf) {
            nodes.push(from);
        }
        match (axis, from) {
            (Axis::Parent, _) => nodes.extend(self.parent(from)),
            (Axis::Ancestor | Axis::AncestorOrSelf, _) => {
                nodes.extend(std::iter::successors(self.parent(from), |&child| self.parent(child)));
            }
            (Axis::Child, _) if is_above_wrapper => nodes.push(Node::Wrapper),
            (Axis::Child, _) if !from.is_attribute() => nodes.extend(self.0.children(from.element()).map(node)),
            (Axis::Descendant | Axis::DescendantOrSelf, _) if !from.is_attribute() => {
                nodes.extend(is_above_wrapper.then_some(Node::Wrapper));
                nodes.extend(from.element().map_or(0..count, |at| at + 1..self.0.subtree(at).end).map(node));
            }
            (Axis::Attribute, Node::Element(at, None)) => {
                nodes.extend((0..attributes::all(self.0, at).count()).map(|nth| Node::Element(at, Some(nth))));
            }
            (Axis::FollowingSibling, Node::Element(at, None)) => {
                nodes.extend(self.0.children(self.0.parent(at)).filter(|&sibling| sibling > at).map(node));
            }
            (Axis::PrecedingSibling, Node::Element(at, None)) => {
                let start = nodes.len();
                nodes.extend(self.0.children(self.0.parent(at)).take_while(|&sibling| sibling < at).map(node));
                nodes[start..].reverse();
            }
            (Axis::Following, Node::Element(at, attribute)) => {
                nodes.extend((attribute.map_or(self.0.subtree(at).end, |_| at + 1)..count).map(node));
            }
            (Axis::Preceding, Node::Element(at, _)) => {
                nodes.extend((0..at).rev().filter(|&earlier| self.0.subtree(earlier).end <= at).map(node));
            }
            _ => {}
        }
    }

    pub fn passes(self, node: Node, axis: Axis, test: NodeTest) -> bool {
        let is_named = node != Node::Document && node.is_attribute() == (axis == Axis::Attribute);
        match test {
            NodeTest::Name(name) => is_named && has_tag(self.name(node), name),
            NodeTest::AnyName => is_named,
            NodeTest::AnyNode => true,
            NodeTest::Nothing => false,
        }
    }

    /// An element's class, or an attribute's name.
    pub fn name(self, node: Node) -> &'a str {
        match node {
            Node::Document => "",
            Node::Wrapper => "hierarchy",
            Node::Element(element, None) => &self.0[element].class,
            Node::Element(element, Some(nth)) => attributes::all(self.0, element).nth(nth).unwrap_or_default().0,
        }
    }

    /// Only attributes have a value: a page source holds no text between its tags.
    pub fn value(self, node: Node) -> &'a str {
        match node {
            Node::Element(element, Some(nth)) => attributes::all(self.0, element).nth(nth).unwrap_or_default().1,
            _ => "",
        }
    }

    pub fn attribute(self, node: Node, name: &str) -> &'a str {
        node.element().map_or("", |element| attributes::text_of(self.0, element, name))
    }

    fn parent(self, node: Node) -> Option<Node> {
        match node {
            Node::Document => None,
            Node::Wrapper => Some(Node::Document),
            Node::Element(element, Some(_)) => Some(Node::Element(element, None)),
            Node::Element(element, None) => {
                Some(self.0.parent(element).map_or(self.top(), |at| Node::Element(at, None)))
            }
        }
    }

    /// The parent of the outermost elements.
    fn top(self) -> Node {
        if self.0.platform == Platform::Android { Node::Wrapper } else { Node::Document }
    }
}

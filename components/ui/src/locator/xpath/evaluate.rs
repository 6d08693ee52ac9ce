use std::borrow::Cow;

use super::tree::{Node, Tree};
use super::{Expr, Operator, Start, Step, XPath};
use crate::Screen;
use crate::locator::limits::Budget;
use crate::locator::{LocatorError, Result};

pub enum Value<'a> {
    /// In document order.
    Nodes(Vec<Node>),
    Text(Cow<'a, str>),
    Number(f64),
    Boolean(bool),
}

#[derive(Clone, Copy)]
pub struct Context {
    pub node: Node,
    pub position: usize,
    pub size: usize,
}

pub struct Evaluator<'a> {
    pub tree: Tree<'a>,
    pub budget: Budget,
}

impl XPath<'_> {
    pub fn find(&self, screen: &Screen) -> Result<Vec<usize>> {
        let evaluator = Evaluator { tree: Tree(screen), budget: Budget::default() };
        let nodes = evaluator.nodes(&self.0, Context { node: Node::Document, position: 1, size: 1 })?;
        Ok(nodes.into_iter().filter_map(Node::element).collect())
    }
}

impl<'a> Evaluator<'a> {
    pub fn value(&self, expr: &Expr<'a>, context: Context) -> Result<Value<'a>> {
        self.budget.spend(1)?;
        Ok(match expr {
            Expr::Literal(text, _) => Value::Text(Cow::Borrowed(text)),
            Expr::Number(number) => Value::Number(*number),
            Expr::Negative(inner) => Value::Number(-self.number(inner, context)?),
            Expr::Chain(first, rest) => self.chain(first, rest, context)?,
            Expr::Call(function, arguments) => self.call(*function, arguments, context)?,
            Expr::Matches(text, regex) => Value::Boolean(self.budget.matches(regex, &self.text(text, context)?)?),
            Expr::Path(start, steps) => Value::Nodes(self.path(start, steps, context)?),
            Expr::Union(parts) => {
                let sets = parts.iter().map(|part| self.nodes(part, context)).collect::<Result<Vec<_>>>()?;
                Value::Nodes(in_order(sets.concat()))
            }
        })
    }

    pub fn nodes(&self, expr: &Expr<'a>, context: Context) -> Result<Vec<Node>> {
        match self.value(expr, context)? {
            Value::Nodes(nodes) => Ok(nodes),
            _ => Err(LocatorError::Invalid("invalid XPath: it uses a value where elements are needed".into())),
        }
    }

    pub fn text(&self, expr: &Expr<'a>, context: Context) -> Result<Cow<'a, str>> {
        let text = match expr.own_attribute() {
            Some(name) => Cow::Borrowed(self.tree.attribute(context.node, name)),
            None => self.value(expr, context)?.into_text(self.tree),
        };
        self.budget.read(&text)?;
        Ok(text)
    }

    pub fn number(&self, expr: &Expr<'a>, context: Context) -> Result<f64> {
        Ok(self.value(expr, context)?.number(self.tree))
    }

    fn path(&self, start: &Start<'a>, steps: &[Step<'a>], context: Context) -> Result<Vec<Node>> {
        let mut nodes = match start {
            Start::Root => vec![Node::Document],
            Start::Context => vec![context.node],
            Start::Filtered(set, predicates) => {
                let mut nodes = self.nodes(set, context)?;
                self.filter(&mut nodes, predicates)?;
                nodes
            }
        };
        let mut on_axis = Vec::new();
        for step in steps {
            let mut reached = Vec::new();
            for from in nodes {
                self.tree.walk(from, step.axis, &mut on_axis);
                self.budget.spend(1 + on_axis.len())?;
                on_axis.retain(|&node| self.tree.passes(node, step.axis, step.test));
                self.filter(&mut on_axis, &step.predicates)?;
                reached.append(&mut on_axis);
            }
            nodes = in_order(reached);
        }
        Ok(nodes)
    }

    fn filter(&self, nodes: &mut Vec<Node>, predicates: &[Expr<'a>]) -> Result<()> {
        for predicate in predicates {
            let (size, mut kept) = (nodes.len(), 0);
            for position in 1..=size {
                let node = nodes[position - 1];
                let passes = match self.value(predicate, Context { node, position, size })? {
                    Value::Number(wanted) => wanted == position as f64,
                    other => other.is_true(),
                };
                nodes[kept] = node;
                kept += usize::from(passes);
            }
            nodes.truncate(kept);
        }
        Ok(())
    }

    fn chain(&self, first: &Expr<'a>, rest: &[(Operator, Expr<'a>)], context: Context) -> Result<Value<'a>> {
        // The commonest test of all. With a non-empty string, an absent attribute and an empty one come to the same.
        if let [(Operator::Equal, Expr::Literal(wanted, _))] = rest
            && let Some(name) = first.own_attribute()
            && !wanted.is_empty()
        {
            return Ok(Value::Boolean(self.tree.attribute(context.node, name) == *wanted));
        }
        rest.iter().try_fold(self.value(first, context)?, |left, (operator, right)| {
            let arithmetic = |apply: fn(f64, f64) -> f64| {
                Ok(Value::Number(apply(left.number(self.tree), self.number(right, context)?)))
            };
            match operator {
                Operator::Or => Ok(Value::Boolean(left.is_true() || self.value(right, context)?.is_true())),
                Operator::And => Ok(Value::Boolean(left.is_true() && self.value(right, context)?.is_true())),
                Operator::Add => arithmetic(|a, b| a + b),
                Operator::Subtract => arithmetic(|a, b| a - b),
                Operator::Multiply => arithmetic(|a, b| a * b),
                Operator::Divide => arithmetic(|a, b| a / b),
                Operator::Modulo => arithmetic(|a, b| a % b),
                _ => self.compare(&left, *operator, &self.value(right, context)?).map(Value::Boolean),
            }
        })
    }

    /// A node set compares true if any of its nodes does.
    fn compare(&self, left: &Value, operator: Operator, right: &Value) -> Result<bool> {
        let any = |nodes: &[Node], test: &dyn Fn(&Value) -> Result<bool>| {
            for &node in nodes {
                if test(&Value::Text(Cow::Borrowed(self.budget.read(self.tree.value(node))?)))? {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        let is_equality = matches!(operator, Operator::Equal | Operator::NotEqual);
        let wants_equal = operator == Operator::Equal;
        match (left, right) {
            (Value::Nodes(_), Value::Boolean(_)) => self.compare(&Value::Boolean(left.is_true()), operator, right),
            (Value::Boolean(_), Value::Nodes(_)) => self.compare(left, operator, &Value::Boolean(right.is_true())),
            (Value::Nodes(nodes), _) => any(nodes, &|left| self.compare(left, operator, right)),
            (_, Value::Nodes(nodes)) => any(nodes, &|right| self.compare(left, operator, right)),
            (Value::Boolean(_), _) | (_, Value::Boolean(_)) if is_equality => {
                Ok((left.is_true() == right.is_true()) == wants_equal)
            }
            (Value::Text(left), Value::Text(right)) if is_equality => Ok((left == right) == wants_equal),
            _ => {
                let (left, right) = (left.number(self.tree), right.number(self.tree));
                Ok(match operator {
                    Operator::Less => left < right,
                    Operator::LessOrEqual => left <= right,
                    Operator::Greater => left > right,
                    Operator::GreaterOrEqual => left >= right,
                    _ => (left == right) == wants_equal,
                })
            }
        }
    }
}

impl<'a> Value<'a> {
    pub fn is_true(&self) -> bool {
        match self {
            Self::Nodes(nodes) => !nodes.is_empty(),
            Self::Text(text) => !text.is_empty(),
            Self::Number(number) => *number != 0.0 && !number.is_nan(),
            Self::Boolean(is_true) => *is_true,
        }
    }

    fn number(&self, tree: Tree) -> f64 {
        match self {
            Self::Nodes(nodes) => nodes.first().map_or(f64::NAN, |&node| to_number(tree.value(node))),
            Self::Text(text) => to_number(text),
            Self::Number(number) => *number,
            Self::Boolean(is_true) => f64::from(u8::from(*is_true)),
        }
    }

    fn into_text(self, tree: Tree<'a>) -> Cow<'a, str> {
        match self {
            Self::Nodes(nodes) => nodes.first().map_or("", |&node| tree.value(node)).into(),
            Self::Text(text) => text,
            // Adding zero turns a negative zero into zero.
            Self::Number(number) => (number + 0.0).to_string().replace("inf", "Infinity").into(),
            Self::Boolean(is_true) => is_true.to_string().into(),
        }
    }
}

/// XPath knows no exponents, plus signs or named numbers.
pub fn to_number(text: &str) -> f64 {
    let text = text.trim_ascii();
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.' || byte == b'-');
    text.parse().ok().filter(|_| is_plain).unwrap_or(f64::NAN)
}

fn in_order(mut nodes: Vec<Node>) -> Vec<Node> {
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}

use super::{Axis, Expr, Function, NodeTest, Operator, Start, Step, XPath};
use crate::locator::limits::regex;
use crate::locator::scanner::Scanner;
use crate::locator::shape::{Comparison, Shape};
use crate::locator::{LocatorError, Result};

/// From the loosest to the tightest.
const OPERATORS: [&[(&str, Operator)]; 6] = [
    &[("or", Operator::Or)],
    &[("and", Operator::And)],
    &[("=", Operator::Equal), ("!=", Operator::NotEqual)],
    &[("<=", Operator::LessOrEqual), ("<", Operator::Less), (">=", Operator::GreaterOrEqual), (">", Operator::Greater)],
    &[("+", Operator::Add), ("-", Operator::Subtract)],
    &[("*", Operator::Multiply), ("div", Operator::Divide), ("mod", Operator::Modulo)],
];

const AXES: [(&str, Axis); 12] = [
    ("ancestor", Axis::Ancestor),
    ("ancestor-or-self", Axis::AncestorOrSelf),
    ("attribute", Axis::Attribute),
    ("child", Axis::Child),
    ("descendant", Axis::Descendant),
    ("descendant-or-self", Axis::DescendantOrSelf),
    ("following", Axis::Following),
    ("following-sibling", Axis::FollowingSibling),
    ("parent", Axis::Parent),
    ("preceding", Axis::Preceding),
    ("preceding-sibling", Axis::PrecedingSibling),
    ("self", Axis::Itself),
];

const NODE_TYPES: [&str; 4] = ["node", "text", "comment", "processing-instruction"];

/// Words that go on where XPath 1.0 stops, in an expression of XPath 2.
const XPATH_2_WORDS: &str = "eq ne lt le gt ge is to idiv union intersect except instance treat cast castable";

impl<'a> XPath<'a> {
    pub fn parse(text: &'a str) -> Result<(Self, Shape)> {
        let mut scanner = Scanner::new("XPath", text)?;
        let start = text.trim_start_matches(['(', ' ']);
        scanner.shape.counts = start.starts_with('/') && !start.starts_with("//");
        let parsed = expression(&mut scanner, 0)?;
        refuse_xpath_2(&mut scanner)?;
        let (parsed, mut shape) = scanner.finish(parsed)?;
        if !matches!(parsed, Expr::Path(..) | Expr::Union(_)) {
            return Err(LocatorError::Invalid("invalid XPath: it gives a value, not elements".into()));
        }
        shape.terms.sort_by_key(|term| term.span.start);
        Ok((Self(parsed), shape))
    }
}

fn expression<'a>(scanner: &mut Scanner<'a>, level: usize) -> Result<Expr<'a>> {
    let Some(operators) = OPERATORS.get(level) else { return unary(scanner) };
    let first = expression(scanner, level + 1)?;
    let mut rest = Vec::new();
    while let Some(operator) = scanner.eat_any(operators) {
        rest.push((operator, expression(scanner, level + 1)?));
    }
    if let [(operator @ (Operator::Equal | Operator::NotEqual), second)] = rest.as_slice() {
        let comparison = if *operator == Operator::Equal { Comparison::Equals } else { Comparison::Other };
        note_term(scanner, &first, comparison, second);
        note_term(scanner, second, comparison, &first);
    }
    Ok(if rest.is_empty() { first } else { Expr::Chain(Box::new(first), rest) })
}

fn unary<'a>(scanner: &mut Scanner<'a>) -> Result<Expr<'a>> {
    if scanner.eat("-") {
        return Ok(Expr::Negative(Box::new(scanner.nested(unary)?)));
    }
    let first = path(scanner)?;
    if !scanner.rest().starts_with('|') {
        return Ok(first);
    }
    let mut parts = vec![first];
    while scanner.eat("|") {
        parts.push(path(scanner)?);
    }
    Ok(Expr::Union(parts))
}

fn path<'a>(scanner: &mut Scanner<'a>) -> Result<Expr<'a>> {
    let mut steps = Vec::new();
    let start = if scanner.rest().starts_with('/') {
        Start::Root
    } else if let Some(primary) = primary(scanner)? {
        let predicates = predicates(scanner)?;
        if predicates.is_empty() && !scanner.rest().starts_with('/') {
            return Ok(primary);
        }
        scanner.shape.counts |= predicates.iter().any(Expr::counts);
        Start::Filtered(Box::new(primary), predicates)
    } else {
        steps.push(step(scanner)?);
        Start::Context
    };
    while let Some(descends) = scanner.eat_any(&[("//", true), ("/", false)]) {
        let is_root_alone = matches!(start, Start::Root) && steps.is_empty() && !descends;
        if is_root_alone && !scanner.rest().starts_with(|c| is_name(c) || c == '*' || c == '@') {
            break;
        }
        let mut next = step(scanner)?;
        if descends && next.axis == Axis::Child && !next.predicates.iter().any(Expr::counts) {
            // The same nodes in one pass.
            next.axis = Axis::Descendant;
        } else if descends {
            steps.push(Step { axis: Axis::DescendantOrSelf, test: NodeTest::AnyNode, predicates: Vec::new() });
        }
        steps.push(next);
    }
    Ok(Expr::Path(start, steps))
}

fn step<'a>(scanner: &mut Scanner<'a>) -> Result<Step<'a>> {
    if let Some(axis) = scanner.eat_any(&[("..", Axis::Parent), (".", Axis::Itself)]) {
        if axis == Axis::Parent {
            scanner.shape.move_on();
        }
        return Ok(Step { axis, test: NodeTest::AnyNode, predicates: predicates(scanner)? });
    }
    let axis = axis(scanner)?;
    let test = node_test(scanner)?;
    if !matches!(axis, Axis::Attribute | Axis::Itself) {
        scanner.shape.move_on();
        if let NodeTest::Name(name) = test {
            scanner.shape.tag = Some(scanner.at - name.len()..scanner.at);
        }
    }
    let predicates = predicates(scanner)?;
    // The nearest neighbour of an anchor stays the nearest when other things move.
    let is_nearest = |predicate: &Expr| {
        !matches!(axis, Axis::Child | Axis::Descendant | Axis::DescendantOrSelf)
            && matches!(predicate, Expr::Number(1.0))
    };
    scanner.shape.counts |= predicates.iter().any(|predicate| predicate.counts() && !is_nearest(predicate));
    scanner.shape.counts |= axis == Axis::Attribute
        && matches!(test, NodeTest::Name("index" | "instance" | "bounds" | "x" | "y" | "width" | "height"));
    Ok(Step { axis, test, predicates })
}

fn axis(scanner: &mut Scanner) -> Result<Axis> {
    if scanner.eat("@") {
        return Ok(Axis::Attribute);
    }
    let name = scanner.peek_while(is_name);
    if !scanner.rest()[name.len()..].trim_start().starts_with("::") {
        return Ok(Axis::Child);
    }
    scanner.at += name.len();
    scanner.expect("::")?;
    AXES.iter().find(|(known, _)| *known == name).map(|(_, axis)| *axis).ok_or_else(|| match name {
        "namespace" => scanner.unsupported("the namespace axis"),
        _ => scanner.invalid(&format!("there is no axis `{name}`")),
    })
}

fn node_test<'a>(scanner: &mut Scanner<'a>) -> Result<NodeTest<'a>> {
    if scanner.eat("*") {
        return Ok(NodeTest::AnyName);
    }
    if scanner.rest().starts_with('(') {
        return Err(scanner.unsupported("a step in brackets"));
    }
    if !scanner.rest().starts_with(|c: char| c.is_alphabetic() || c == '_') {
        return Err(scanner.expected("a name"));
    }
    let name = scanner.take_while(is_name);
    let end = scanner.at;
    if scanner.eat("(") {
        if !NODE_TYPES.contains(&name) {
            return Err(scanner.unsupported("a function as a step"));
        }
        scanner.expect(")")?;
        return Ok(if name == "node" { NodeTest::AnyNode } else { NodeTest::Nothing });
    }
    if scanner.rest().starts_with([':', '$']) {
        return Err(scanner.unsupported("a namespace or a variable"));
    }
    scanner.at = end;
    Ok(NodeTest::Name(name))
}

fn predicates<'a>(scanner: &mut Scanner<'a>) -> Result<Vec<Expr<'a>>> {
    let mut predicates = Vec::new();
    while scanner.eat("[") {
        // Paths inside a predicate do not change which step names the element.
        let outer = std::mem::take(&mut scanner.shape);
        predicates.push(enclosed(scanner, "]")?);
        let inner = std::mem::replace(&mut scanner.shape, outer);
        scanner.shape.counts |= inner.counts;
        scanner.shape.terms.extend(inner.terms);
    }
    Ok(predicates)
}

fn enclosed<'a>(scanner: &mut Scanner<'a>, closing: &str) -> Result<Expr<'a>> {
    let inner = scanner.nested(|scanner| expression(scanner, 0))?;
    refuse_xpath_2(scanner)?;
    if closing == ")" && scanner.rest().starts_with(',') {
        return Err(scanner.unsupported("a sequence"));
    }
    scanner.expect(closing).map(|()| inner)
}

fn primary<'a>(scanner: &mut Scanner<'a>) -> Result<Option<Expr<'a>>> {
    let rest = scanner.rest();
    if rest.starts_with("(:") || rest.starts_with('$') {
        return Err(scanner.unsupported("a comment or a variable"));
    }
    if scanner.eat("(") {
        return enclosed(scanner, ")").map(Some);
    }
    if rest.starts_with(['"', '\'']) {
        let (text, span) = scanner.quoted(false)?;
        if rest[span.len()..].starts_with(&rest[..1]) {
            return Err(scanner.unsupported("a doubled quote"));
        }
        return Ok(Some(Expr::Literal(text, span)));
    }
    if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
        let digits = scanner.take_while(|c| c.is_ascii_digit() || c == '.');
        return digits.parse().map(|number| Some(Expr::Number(number))).map_err(|_| scanner.expected("a number"));
    }
    let name = scanner.peek_while(is_name);
    if name.is_empty() || NODE_TYPES.contains(&name) || !rest[name.len()..].trim_start().starts_with('(') {
        return Ok(None);
    }
    scanner.at += name.len();
    call(scanner, name).map(Some)
}

fn call<'a>(scanner: &mut Scanner<'a>, name: &str) -> Result<Expr<'a>> {
    let (function, arity) = Function::named(name, scanner)?;
    let earlier_terms = scanner.shape.terms.len();
    scanner.expect("(")?;
    let mut arguments = Vec::new();
    while !scanner.eat(")") {
        if !arguments.is_empty() {
            refuse_xpath_2(scanner)?;
            scanner.expect(",")?;
        }
        arguments.push(scanner.nested(|scanner| expression(scanner, 0))?);
    }
    if !arity.contains(&arguments.len()) {
        return Err(scanner.invalid(&format!("`{name}` does not take {} arguments", arguments.len())));
    }
    match function {
        Function::Compare(comparison) => note_term(scanner, &arguments[0], comparison, &arguments[1]),
        Function::Not => {
            scanner.shape.terms[earlier_terms..].iter_mut().for_each(|term| term.comparison = Comparison::Other);
        }
        Function::Matches => return matches(scanner, arguments),
        _ => {}
    }
    Ok(Expr::Call(function, arguments))
}

fn matches<'a>(scanner: &mut Scanner<'a>, mut arguments: Vec<Expr<'a>>) -> Result<Expr<'a>> {
    note_term(scanner, &arguments[0], Comparison::Other, &arguments[1]);
    let pattern = match arguments[1..] {
        [Expr::Literal(pattern, _)] | [Expr::Literal(pattern, _), Expr::Literal("", _)] => regex(pattern)?,
        [Expr::Literal(pattern, _), Expr::Literal(flags, _)] => regex(&format!("(?{flags}){pattern}"))?,
        _ => return Err(scanner.unsupported("a computed pattern")),
    };
    Ok(Expr::Matches(Box::new(arguments.swap_remove(0)), pattern))
}

/// Records a comparison of an attribute, perhaps passed through string functions, with a string.
fn note_term(scanner: &mut Scanner, mut subject: &Expr, mut comparison: Comparison, literal: &Expr) {
    while let Expr::Call(function, arguments) = subject
        && let Some(inner) = arguments.first()
    {
        subject = inner;
        if !matches!(function, Function::NormalizeSpace | Function::String) {
            comparison = Comparison::Other;
        }
    }
    let Some(attribute) = subject.attribute() else { return };
    match literal {
        Expr::Literal(text, span) => scanner.shape.add(attribute, comparison, text, span.clone()),
        Expr::Call(Function::Concat, pieces) => {
            let texts = pieces.iter().map(|piece| if let Expr::Literal(text, _) = piece { *text } else { "" });
            scanner.shape.add(attribute, Comparison::Other, &texts.collect::<String>(), scanner.at..scanner.at);
        }
        _ => return,
    }
    if let Some(term) = scanner.shape.terms.last_mut() {
        term.on_target = subject.own_attribute().is_some();
    }
}

fn refuse_xpath_2(scanner: &mut Scanner) -> Result<()> {
    let word = scanner.peek_while(is_name);
    if XPATH_2_WORDS.split(' ').any(|known| known == word) {
        return Err(scanner.unsupported(&format!("XPath 2's `{word}`")));
    }
    Ok(())
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.')
}

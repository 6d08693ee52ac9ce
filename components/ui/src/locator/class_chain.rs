//! WebDriverAgent's class chains, such as ``**/XCUIElementTypeCell[`name == "a"`]/XCUIElementTypeButton[-1]``.

use super::Result;
use super::limits::Budget;
use super::predicate::Predicate;
use super::scanner::Scanner;
use super::shape::Shape;
use crate::Screen;

pub struct ClassChain<'a>(Vec<Link<'a>>);

struct Link<'a> {
    descends: bool,
    class: Option<&'a str>,
    filters: Vec<Filter>,
}

enum Filter {
    Itself(Predicate),
    Descendant(Predicate),
    /// From 1, or from the end if negative. It counts over all that the chain has reached, not per parent.
    Position(isize),
}

impl<'a> ClassChain<'a> {
    pub fn parse(text: &'a str) -> Result<(Self, Shape)> {
        let mut scanner = Scanner::new("class chain", text)?;
        let mut links = Vec::new();
        while links.is_empty() || scanner.eat("/") {
            links.push(link(&mut scanner)?);
        }
        scanner.finish(Self(links))
    }

    pub fn find(&self, screen: &Screen) -> Result<Vec<usize>> {
        let budget = Budget::default();
        let is_application = screen.elements().first().is_some_and(|root| root.class == "XCUIElementTypeApplication");
        let mut reached = vec![is_application.then_some(0)];
        for link in &self.0 {
            let mut next = Vec::new();
            for parent in reached {
                let below = parent.map_or(0..screen.elements().len(), |at| at + 1..screen.subtree(at).end);
                budget.spend(below.len())?;
                next.extend(below.filter(|&element| link.descends || screen.parent(element) == parent));
            }
            next.retain(|&element| link.class.is_none_or(|class| screen[element].class == class));
            next.sort_unstable();
            next.dedup();
            for filter in &link.filters {
                next = filter.apply(screen, next, &budget)?;
            }
            reached = next.into_iter().map(Some).collect();
        }
        Ok(reached.into_iter().flatten().collect())
    }
}

impl Filter {
    fn apply(&self, screen: &Screen, mut elements: Vec<usize>, budget: &Budget) -> Result<Vec<usize>> {
        match self {
            Self::Itself(predicate) => predicate.select(screen, elements.into_iter(), budget),
            Self::Descendant(predicate) => {
                let passing = predicate.select(screen, 0..screen.elements().len(), budget)?;
                let next_after = |element| passing.get(passing.partition_point(|&found| found <= element));
                elements.retain(|&element| next_after(element).is_some_and(|at| screen.subtree(element).contains(at)));
                Ok(elements)
            }
            Self::Position(position) => {
                let nth = if *position > 0 {
                    Some(position.unsigned_abs() - 1)
                } else {
                    elements.len().checked_add_signed(*position)
                };
                Ok(nth.and_then(|nth| elements.get(nth)).copied().into_iter().collect())
            }
        }
    }
}

fn link<'a>(scanner: &mut Scanner<'a>) -> Result<Link<'a>> {
    let descends = scanner.eat("**/");
    scanner.shape.move_on();
    let mut class = None;
    if !scanner.eat("*") {
        if !scanner.rest().starts_with("XCUIElementType") {
            return Err(scanner.expected("`*` or a type such as XCUIElementTypeButton"));
        }
        let name = scanner.take_while(|c| c.is_ascii_alphabetic());
        scanner.shape.tag = Some(scanner.at - name.len()..scanner.at);
        class = Some(name).filter(|&name| name != "XCUIElementTypeAny");
    }
    let mut filters = Vec::new();
    while scanner.eat("[") {
        filters.push(filter(scanner)?);
        scanner.expect("]")?;
    }
    Ok(Link { descends, class, filters })
}

fn filter(scanner: &mut Scanner) -> Result<Filter> {
    let Some(mark) = scanner.eat_any(&[("`", "`"), ("$", "$")]) else {
        scanner.shape.counts = true;
        let position = scanner.take_while(|c| c.is_ascii_digit() || c == '-').parse().ok().filter(|&at| at != 0);
        return position
            .map(Filter::Position)
            .ok_or_else(|| scanner.expected("a predicate or a position other than 0"));
    };
    // Inside the predicate, the mark stands for itself when doubled.
    let (rest, doubled) = (scanner.rest(), mark.repeat(2));
    let length =
        rest.replace(&doubled, "__").find(mark).ok_or_else(|| scanner.expected("this predicate to be closed"))?;
    let (predicate, mut shape) = Predicate::parse(&rest[..length].replace(&doubled, mark))?;
    for term in &mut shape.terms {
        // Spans shift where marks are doubled, so such terms are never rewritten.
        let is_shifted = rest[..length].contains(mark);
        term.span = if is_shifted { 0..0 } else { scanner.at + term.span.start..scanner.at + term.span.end };
        term.on_target = mark == "`";
    }
    scanner.shape.counts |= shape.counts;
    scanner.shape.terms.append(&mut shape.terms);
    scanner.at += length + 1;
    Ok(if mark == "`" { Filter::Itself(predicate) } else { Filter::Descendant(predicate) })
}

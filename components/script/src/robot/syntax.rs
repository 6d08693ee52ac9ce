//! A Robot file as a tree of spans.

use super::language::Languages;
use crate::source::Span;

#[derive(Default)]
pub(super) struct Script {
    pub imports: Vec<Import>,
    /// The name's cell, then the values.
    pub variables: Vec<Vec<Span>>,
    pub suite: Fixtures,
    /// What tests get unless they say otherwise.
    pub defaults: Fixtures,
    pub tests: Vec<Routine>,
    pub keywords: Vec<Routine>,
    pub languages: Languages,
    /// What Robot would complain of.
    pub problems: Vec<(Span, &'static str)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ImportKind {
    Library,
    Resource,
    Variables,
}

pub(super) struct Import {
    pub kind: ImportKind,
    pub name: Span,
    pub arguments: Vec<Span>,
}

/// Each is the setting's whole row, its name first. A row with no value, or `NONE`, turns an inherited one off.
#[derive(Default)]
pub(super) struct Fixtures {
    pub setup: Option<Vec<Span>>,
    pub teardown: Option<Vec<Span>>,
    pub template: Option<Vec<Span>>,
}

/// A test or a user keyword.
pub(super) struct Routine {
    pub name: Span,
    /// Its last cell.
    pub end: Span,
    pub fixtures: Fixtures,
    pub parameters: Vec<Span>,
    /// The values of `[Return]`.
    pub returns: Vec<Span>,
    pub body: Vec<Statement>,
}

pub(super) struct Statement {
    /// From its first cell to its last, a block's `END` included.
    pub extent: Span,
    /// Whether it shares its line with the name of its test, or with an inline `IF`.
    pub inline: bool,
    pub form: Form,
}

pub(super) enum Form {
    /// The first `assigned` cells are variables. In a test with a template, every cell is an argument.
    Call {
        cells: Vec<Span>,
        assigned: usize,
    },
    Var(Vec<Span>),
    Return(Vec<Span>),
    Break,
    Continue,
    /// `IF`, `FOR`, `WHILE`, `TRY` or `GROUP`, told by the first branch.
    Block(Vec<Branch>),
}

pub(super) struct Branch {
    pub marker: Marker,
    /// The cells after the marker.
    pub header: Vec<Span>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Marker {
    If,
    ElseIf,
    Else,
    For,
    While,
    Try,
    Except,
    Finally,
    Group,
}

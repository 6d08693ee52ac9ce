//! Plain assignments in a Python module, and JSON, whose values are written the same way.

use tapmend_types::files::Fault;

use super::VariableFile;
use super::expression::Evaluator;
use super::tokens::{self, Class, Token};
use crate::quote::Syntax;
use crate::source::{Sources, Span};
use crate::value::{Entries, MAX_NESTING, Value};

pub(super) fn read_json(sources: &Sources, whole: Span) -> Result<VariableFile, Fault> {
    let invalid = |offset| {
        sources.fault(whole.after(offset), format!("this is not valid JSON, or is nested over {MAX_NESTING} deep"))
    };
    let tokens = tokens::tokenize(sources.text(whole)).map_err(invalid)?;
    let mut constant = |name: &str| match name {
        "true" | "false" => Some(Value::Bool(name == "true")),
        "null" => Some(Value::None),
        _ => None,
    };
    match Evaluator::new(&tokens, Some((whole, Syntax::Json)), &mut constant, &mut Vec::new())
        .whole()
        .map_err(invalid)?
    {
        Value::Dict(dict) => Ok(VariableFile { values: dict.items.clone(), ..VariableFile::default() }),
        _ => Err(sources.fault(whole, "a JSON variable file must hold one object")),
    }
}

pub(super) fn read_module(sources: &Sources, whole: Span) -> Result<VariableFile, Fault> {
    let tokens = tokens::tokenize(sources.text(whole))
        .map_err(|offset| sources.fault(whole.after(offset), "this string never ends"))?;
    let lines: Vec<&[Token]> = tokens.chunk_by(|_, next| next.indent.is_none()).collect();
    let mut reader = Reader { whole, file: VariableFile::default() };
    let mut values = reader.block(&lines, None);

    // A class named after the file stands for the file.
    let path = &sources.file(whole.file).path;
    let module = path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or(path);
    if let Some(Value::Dict(class)) = values.get(module)
        && lines
            .iter()
            .any(|line| matches!(line, [keyword, name, ..] if keyword.text == "class" && name.text == module))
    {
        values = class.items.clone();
    }
    for (name, value) in values.into_iter().filter(|(name, _)| !name.starts_with('_')) {
        let name = name.strip_prefix("LIST__").or(name.strip_prefix("DICT__")).unwrap_or(&name);
        reader.file.values.insert(name.to_owned(), value);
    }
    Ok(reader.file)
}

struct Reader {
    whole: Span,
    file: VariableFile,
}

impl Reader {
    /// The names that a module defines or, given the module's, a class.
    fn block(&mut self, mut lines: &[&[Token]], module: Option<&Entries>) -> Entries {
        let mut values = Entries::default();
        while let [line, rest @ ..] = lines {
            let (body, after) = rest.split_at(rest.iter().take_while(|inner| inner[0].indent > line[0].indent).count());
            lines = after;
            let word = |index: usize| line.get(index).map_or("", |token| token.text);
            match (word(0), word(1)) {
                ("class", name) if module.is_none() => {
                    let class = self.block(body, Some(&values));
                    values.insert(name.to_owned(), Value::dict(class));
                }
                ("def", "get_variables" | "getVariables") => self.file.dynamic = Some(self.whole.part(line[0].range())),
                ("def" | "async" | "class" | "import" | "from" | "@", _) => {}
                ("if" | "elif" | "else" | "try" | "except" | "finally" | "for" | "while" | "with" | "match", _) => {
                    body.iter().chain([line]).for_each(|line| self.forget_changed(line, &mut values));
                }
                _ => self.statement(line, &mut values, module),
            }
        }
        values
    }

    fn statement(&mut self, line: &[Token], values: &mut Entries, module: Option<&Entries>) {
        let equals = line.iter().position(|token| token.text == "=");
        let Some(equals) = equals.filter(|&at| line[0].class == Class::Name && (at == 1 || line[1].text == ":")) else {
            return self.forget_changed(line, values);
        };
        let mut names = |name: &str| values.get(name).or_else(|| module?.get(name)).cloned();
        let source = Some((self.whole, Syntax::Python));
        let value = Evaluator::new(&line[equals + 1..], source, &mut names, &mut self.file.spent).whole();
        values.insert(line[0].text.to_owned(), value.unwrap_or_else(|_| Value::unknown()));
    }

    /// Makes unknown whatever a line that we do not follow may assign or alter.
    fn forget_changed(&mut self, line: &[Token], values: &mut Entries) {
        let starts = line.iter().enumerate().filter(|&(at, _)| at == 0 || [":", ",", ";"].contains(&line[at - 1].text));
        for (at, token) in starts.filter(|(_, token)| token.class == Class::Name) {
            let next = line.get(at + 1).map_or("", |token| token.text);
            let alters = at == 0 && ["[", ".", ","].contains(&next) && values.contains_key(token.text);
            if (alters || next == "=" || next == "+=")
                && let Some(old) = values.insert(token.text.to_owned(), Value::unknown())
            {
                old.spend(&mut self.file.spent);
            }
        }
    }
}

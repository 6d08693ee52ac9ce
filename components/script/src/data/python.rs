//! Plain assignments in a Python module, and JSON, whose values are written the same way.

use tapmend_types::files::Fault;

use super::VariableFile;
use super::expression::Evaluator;
use super::tokens::{self, Class, Token};
use crate::quote::Syntax;
use crate::source::{Sources, Span};
use crate::value::{Entries, MAX_NESTING, Value};

pub(crate) fn read_json(sources: &Sources, whole: Span) -> Result<VariableFile, Fault> {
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

/// What another module defines, by its dotted name.
type Import<'a> = &'a dyn Fn(&str) -> Option<&'a Entries>;

pub(super) fn imported_modules(sources: &Sources, whole: Span) -> Result<Vec<String>, Fault> {
    let tokens = tokens::tokenize(sources.text(whole))
        .map_err(|offset| sources.fault(whole.after(offset), "this string never ends"))?;
    Ok(logical_lines(&tokens)
        .filter(|line| line[0].indent == Some(0))
        .filter_map(|line| Some(import_of(line)?.0))
        .collect())
}

/// For a file that `imported_modules` has accepted.
pub(super) fn read_module<'a>(sources: &Sources, whole: Span, import: Import<'a>) -> VariableFile {
    let tokens = tokens::tokenize(sources.text(whole)).unwrap_or_default();
    let lines: Vec<_> = logical_lines(&tokens).collect();
    let mut reader = Reader { whole, import, file: VariableFile::default() };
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
    reader.file
}

fn logical_lines<'a>(tokens: &'a [Token<'a>]) -> impl Iterator<Item = &'a [Token<'a>]> {
    tokens.chunk_by(|_, next| next.indent.is_none())
}

/// The module that an import statement names, and the tokens after its name.
fn import_of<'a>(line: &'a [Token<'a>]) -> Option<(String, &'a [Token<'a>])> {
    let rest = line.get(1..).filter(|_| ["from", "import"].contains(&line[0].text))?;
    let is_name =
        |token: &&Token| token.text == "." || (token.class == Class::Name && !["import", "as"].contains(&token.text));
    let (name, rest) = rest.split_at(rest.iter().take_while(is_name).count());
    Some((name.iter().map(|token| token.text).collect(), rest))
}

struct Reader<'a> {
    whole: Span,
    import: Import<'a>,
    file: VariableFile,
}

impl Reader<'_> {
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
                ("import" | "from", _) => _ = self.import(line, &mut values),
                ("def" | "async" | "class" | "@", _) => {}
                ("if" | "elif" | "else" | "try" | "except" | "finally" | "for" | "while" | "with" | "match", _) => {
                    body.iter().chain([line]).for_each(|line| self.forget_changed(line, &mut values));
                }
                _ => self.statement(line, &mut values, module),
            }
        }
        values
    }

    fn import(&self, line: &[Token], values: &mut Entries) -> Option<()> {
        let (name, rest) = import_of(line)?;
        let module = (self.import)(&name)?;
        let words: Vec<_> = rest.iter().map(|token| token.text).filter(|word| !["(", ")"].contains(word)).collect();
        match words[..] {
            ["import", "*"] => values.extend(module.iter().map(|(name, value)| (name.clone(), value.clone()))),
            ["import", ref names @ ..] => {
                for item in names.split(|word| *word == ",").filter(|item| !item.is_empty()) {
                    values.insert(
                        item[item.len() - 1].to_owned(),
                        module.get(item[0]).cloned().unwrap_or_else(Value::unknown),
                    );
                }
            }
            ["as", alias] => _ = values.insert(alias.to_owned(), Value::dict(module.clone())),
            _ => _ = values.insert(name, Value::dict(module.clone())),
        }
        Some(())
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

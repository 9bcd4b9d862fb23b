//! Named values, taken from a page by CSS selectors.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Budget;
use crate::{
    base::{Result, options::JSON_TITLE},
    convert::{
        dom::{DomNode, Selector},
        links::Resolver,
        text::printable,
    },
};

const MAX_FIELDS: usize = 500;
const MAX_DEPTH: usize = 8;
const EXAMPLE: &str = r#"such as {"title": "h1"}"#;
const ADDRESS_ATTRIBUTES: [&str; 2] = ["href", "src"];

/// The option, as it was given. It is known to compile.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(inline, title = JSON_TITLE, with = "Option<BTreeMap<String, FieldSpec>>")]
pub struct Fields(Option<Value>);

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
#[schemars(inline)]
enum FieldSpec {
    Text(String),
    Rule {
        /// The first element that matches. With neither this nor `each`, the enclosing one.
        select: Option<String>,
        /// Every element that matches, as a list.
        each: Option<String>,
        /// Take this attribute, in place of the text.
        attr: Option<String>,
        /// Take these fields from within the element, in place of the text.
        fields: Option<Map<String, Value>>,
    },
}

impl Fields {
    pub fn is_set(&self) -> bool {
        self.0.is_some()
    }

    pub(in crate::convert) fn matcher(&self) -> Option<FieldMatcher> {
        let fields = self.0.as_ref()?.as_object()?;
        FieldMatcher::compile(fields, "", 1, &mut 0).ok()
    }
}

impl TryFrom<Value> for Fields {
    type Error = String;

    fn try_from(given: Value) -> Result<Self, String> {
        match &given {
            Value::Null => Ok(Self(None)),
            Value::Object(fields) => {
                FieldMatcher::compile(fields, "", 1, &mut 0)?;
                Ok(Self(Some(given)))
            }
            _ => Err(format!("expected an object of fields, {EXAMPLE}")),
        }
    }
}

pub struct FieldMatcher(Vec<(String, Field)>);

struct Field {
    selector: Option<Selector>,
    is_list: bool,
    content: Content,
}

enum Content {
    Text,
    Attribute(String),
    Fields(FieldMatcher),
}

impl FieldMatcher {
    /// `prefix` is the path to these fields, and `count` how many there have been in all.
    fn compile(
        fields: &Map<String, Value>,
        prefix: &str,
        depth: usize,
        count: &mut usize,
    ) -> Result<Self, String> {
        *count += fields.len();
        if *count > MAX_FIELDS || depth > MAX_DEPTH {
            return Err(format!("there are more than {MAX_FIELDS} fields, or {MAX_DEPTH} levels"));
        }
        if fields.is_empty() {
            return Err(format!("expected at least one field, {EXAMPLE}"));
        }
        let compile = |(name, spec): (&String, &Value)| {
            Ok((name.clone(), Field::compile(spec, &format!("{prefix}{name}"), depth, count)?))
        };
        fields.iter().map(compile).collect::<Result<_, _>>().map(Self)
    }

    /// `None` once the budget is spent.
    pub(super) fn read(
        &self,
        scope: DomNode,
        resolver: &mut Resolver,
        budget: &mut Budget,
    ) -> Option<Value> {
        let read = |(name, field): &(String, Field)| {
            Some((budget.keep(name.clone())?, field.read(scope, resolver, budget)?))
        };
        self.0.iter().map(read).collect::<Option<_>>().map(Value::Object)
    }
}

impl Field {
    fn compile(spec: &Value, path: &str, depth: usize, count: &mut usize) -> Result<Self, String> {
        let wrong = |problem: &str| format!("the field {path:.80?} {problem}");
        let (select, each, attr, fields) = match FieldSpec::deserialize(spec) {
            Ok(FieldSpec::Text(select)) => (Some(select), None, None, None),
            Ok(FieldSpec::Rule { select, each, attr, fields }) => (select, each, attr, fields),
            Err(_) => return Err(wrong("must be a selector, {select, attr} or {each, fields}")),
        };
        if select.is_some() && each.is_some() {
            return Err(wrong("has both select and each"));
        }
        let content = match (attr, fields) {
            (Some(_), Some(_)) => return Err(wrong("has both attr and fields")),
            (Some(name), _) => Content::Attribute(name.trim().to_ascii_lowercase()),
            (_, Some(fields)) => {
                let prefix = format!("{path}.");
                Content::Fields(FieldMatcher::compile(&fields, &prefix, depth + 1, count)?)
            }
            _ => Content::Text,
        };
        let parse = |css: &String| {
            let unreadable = |_| wrong(&format!("has {css:.80?}, which is not a CSS selector"));
            Selector::parse(path, css).map_err(unreadable)
        };
        let selector = select.as_ref().or(each.as_ref()).map(parse).transpose()?;
        if selector.is_none() && depth == 1 && !matches!(content, Content::Fields(_)) {
            return Err(wrong("needs select or each"));
        }
        Ok(Self { selector, is_list: each.is_some(), content })
    }

    fn read(&self, scope: DomNode, resolver: &mut Resolver, budget: &mut Budget) -> Option<Value> {
        let Some(selector) = &self.selector else { return self.value(scope, resolver, budget) };
        // Nested lists search one subtree again and again.
        if scope.parent().is_some() {
            budget.spend(scope.end() - scope.id())?;
        }
        let mut values = selector.within(scope).map(|node| self.value(node, resolver, budget));
        match self.is_list {
            true => values.collect::<Option<_>>().map(Value::Array),
            false => values.next().unwrap_or(Some(Value::Null)),
        }
    }

    fn value(&self, node: DomNode, resolver: &mut Resolver, budget: &mut Budget) -> Option<Value> {
        let text = match &self.content {
            Content::Fields(fields) => return fields.read(node, resolver, budget),
            Content::Text => budget.spend(node.end() - node.id()).map(|()| Some(node.text()))?,
            Content::Attribute(name) if ADDRESS_ATTRIBUTES.contains(&name.as_str()) => {
                node.attr_named(name).and_then(|address| resolver.absolute(address))
            }
            Content::Attribute(name) => node.attr_named(name).map(|it| printable(it).into_owned()),
        };
        text.map_or(Some(Value::Null), |text| budget.keep(text).map(Value::String))
    }
}

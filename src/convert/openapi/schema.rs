//! A schema as a type's name and a flat list of fields.

use foldhash::HashSet;
use serde_json::Value;

use super::{
    entries, items,
    refs::{Documents, name_of, reference},
    shown,
};

/// A list that other named schemas would make longer than this only names them.
const MAX_EXPANDED_FIELDS: usize = 40;
const MAX_TYPE_DEPTH: usize = 4;
const ALTERNATIVES: [&str; 2] = ["oneOf", "anyOf"];

pub struct Field<'a> {
    /// Such as `owner.pets[].name`.
    pub path: String,
    pub schema: &'a Value,
    pub is_required: bool,
}

/// A schema with all that it takes in by `$ref` and `allOf`, nearest first.
pub struct Merged<'a>(Vec<&'a Value>);

impl<'a> Merged<'a> {
    pub fn of(schema: &'a Value, documents: &'a Documents) -> Self {
        let (mut parts, mut seen, mut next) = (vec![schema], HashSet::default(), 0);
        while let Some(&part) = parts.get(next).filter(|_| documents.step()) {
            let target =
                reference(part).filter(|it| seen.insert(*it)).map(|it| documents.target(it));
            parts.extend(target.into_iter().chain(items(&part["allOf"])));
            next += 1;
        }
        Self(parts)
    }

    pub fn get(&self, key: &str) -> &'a Value {
        self.0.iter().find_map(|part| part.get(key)).unwrap_or(&Value::Null)
    }

    fn all(&self, key: &'a str) -> impl Iterator<Item = &'a Value> {
        self.0.iter().filter_map(move |part| part.get(key))
    }
}

/// The reference that names the schema. OpenAPI 3.0 wraps one in `allOf` to give it a description.
pub fn named(schema: &Value) -> Option<&str> {
    reference(schema).or(match items(&schema["allOf"]) {
        [only] => reference(only),
        _ => None,
    })
}

/// Such as `array of Pet`. The references that it names are added to `used`.
pub fn type_name<'a>(schema: &'a Value, used: &mut impl Extend<&'a str>) -> String {
    type_within(schema, MAX_TYPE_DEPTH, used)
}

fn type_within<'a>(schema: &'a Value, depth: usize, used: &mut impl Extend<&'a str>) -> String {
    if let Some(reference) = named(schema) {
        used.extend([reference]);
        return name_of(reference);
    }
    let Some(depth) = depth.checked_sub(1) else { return String::new() };
    let mut joined = |parts: &'a [Value], word| {
        let mut names: Vec<_> = parts.iter().map(|part| type_within(part, depth, used)).collect();
        names.retain(|name| !name.is_empty());
        names.dedup();
        names.join(word)
    };
    let one = std::slice::from_ref;
    if let Some(parts) = ALTERNATIVES.iter().find_map(|key| schema.get(key)) {
        return joined(items(parts), " or ");
    }
    match (schema.get("items"), &schema["additionalProperties"], &schema["type"]) {
        (Some(item), ..) => {
            format!("array of {}", joined(one(item), "")).trim_end_matches(" of ").into()
        }
        (_, value @ Value::Object(fields), _) if !fields.is_empty() => {
            format!("map of {}", joined(one(value), ""))
        }
        _ if schema["allOf"].is_array() => joined(items(&schema["allOf"]), " and "),
        (.., Value::Array(types)) => types.iter().map(shown).collect::<Vec<_>>().join(" or "),
        (.., Value::String(name)) => match schema["format"].as_str() {
            Some(format) => format!("{name} ({format})"),
            None => name.clone(),
        },
        _ if schema.get("properties").is_some() => "object".into(),
        _ => String::new(),
    }
}

/// With `may_expand`, a short list also has the fields of the named schemas within it.
pub fn fields<'a>(schema: &'a Value, may_expand: bool, documents: &'a Documents) -> Vec<Field<'a>> {
    let list = |expands| {
        let mut list = FieldList { documents, expands, open: Vec::new(), fields: Vec::new() };
        list.add_within("", schema);
        list.fields
    };
    may_expand
        .then(|| list(true))
        .filter(|all| all.len() <= MAX_EXPANDED_FIELDS)
        .unwrap_or_else(|| list(false))
}

struct FieldList<'a> {
    documents: &'a Documents<'a>,
    expands: bool,
    /// The schemas whose fields are being listed. One that comes up again is a cycle.
    open: Vec<&'a Value>,
    fields: Vec<Field<'a>>,
}

impl<'a> FieldList<'a> {
    fn add_within(&mut self, path: &str, schema: &'a Value) {
        const MAX_DEPTH: usize = 64;
        let target =
            named(schema).map_or(schema, |it| self.documents.resolve(self.documents.target(it)));
        let is_cycle = self.open.iter().any(|open| std::ptr::eq(*open, target));
        let is_cut = match self.expands {
            true => self.fields.len() > MAX_EXPANDED_FIELDS,
            false => named(schema).is_some() && !self.fields.is_empty(),
        };
        if is_cycle || is_cut || self.open.len() == MAX_DEPTH || !self.documents.step() {
            return;
        }
        self.open.push(target);
        let merged = Merged::of(schema, self.documents);
        let required: HashSet<_> =
            merged.all("required").flat_map(items).filter_map(Value::as_str).collect();
        let child =
            |name: &str| if path.is_empty() { name.into() } else { format!("{path}.{name}") };
        let mut seen = HashSet::default();
        for (name, property) in
            merged.all("properties").flat_map(entries).filter(|(name, _)| seen.insert(*name))
        {
            self.add(child(name), property, required.contains(&**name));
        }
        for item in merged.all("items") {
            self.add_within(&format!("{path}[]"), item);
        }
        for value in merged.all("additionalProperties").filter(|value| value.is_object()) {
            self.add_within(&child("*"), value);
        }
        for options in ALTERNATIVES.into_iter().flat_map(|key| merged.all(key)) {
            // `anyOf: [Pet, null]` is only a Pet that may be missing.
            let options: Vec<_> = items(options).iter().filter(|it| it["type"] != "null").collect();
            let has_more = |it: &Value| {
                ["$ref", "properties", "allOf", "items", "description", "enum", "const"]
                    .iter()
                    .any(|key| it.get(key).is_some())
            };
            match options[..] {
                [only] => self.add_within(path, only),
                _ => (1..).zip(options).filter(|(_, it)| has_more(it)).for_each(
                    |(number, option)| {
                        self.add(format!("{path}(option {number})"), option, false);
                    },
                ),
            }
        }
        self.open.pop();
    }

    fn add(&mut self, path: String, schema: &'a Value, is_required: bool) {
        self.fields.push(Field { path: path.clone(), schema, is_required });
        self.add_within(&path, schema);
    }
}

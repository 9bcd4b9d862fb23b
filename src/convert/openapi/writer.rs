//! The parts of an API's reference: operations, their parameters and bodies, and schemas.

use std::collections::VecDeque;

use foldhash::HashSet;
use serde_json::Value;

use super::{
    entries, items,
    refs::Documents,
    schema::{self, Field, Merged, named, type_name},
    shown,
};
use crate::convert::markup::Markup;

/// What a schema or a parameter may say of its values, besides their type.
const FACTS: [(&str, &str); 13] = [
    ("enum", "One of"),
    ("const", "Always"),
    ("default", "Default"),
    ("minimum", "Minimum"),
    ("exclusiveMinimum", "Exclusive minimum"),
    ("maximum", "Maximum"),
    ("exclusiveMaximum", "Exclusive maximum"),
    ("minLength", "Minimum length"),
    ("maxLength", "Maximum length"),
    ("minItems", "Minimum items"),
    ("maxItems", "Maximum items"),
    ("pattern", "Pattern"),
    ("example", "Example"),
];
const FLAGS: [(&str, &str); 4] = [
    ("deprecated", "Deprecated"),
    ("readOnly", "Read-only"),
    ("writeOnly", "Write-only"),
    ("nullable", "May be null"),
];

/// Below the headings of operations and schemas.
const INNER_LEVEL: usize = 4;

pub struct Operation<'a> {
    pub method: &'a str,
    pub path: &'a str,
    pub own: &'a Value,
    /// The parameters that all of its path's operations have.
    pub shared: &'a Value,
}

pub struct ReferenceWriter<'a> {
    pub out: Markup,
    pub documents: &'a Documents<'a>,
    /// The schemas that have been named, each of which gets a section at the end.
    pub used: VecDeque<&'a str>,
}

impl<'a> ReferenceWriter<'a> {
    pub fn prose(&mut self, markdown: &Value, top_level: usize) {
        self.out.markdown(markdown.as_str().unwrap_or_default(), top_level);
    }

    pub fn servers(&mut self, owner: &Value) {
        for server in items(&owner["servers"]) {
            self.facts([("Server", &server["url"])].into_iter());
            self.prose(&server["description"], INNER_LEVEL);
            for (name, variable) in entries(&server["variables"]) {
                self.facts(
                    [(&**name, &variable["default"]), (FACTS[0].1, &variable["enum"])].into_iter(),
                );
                self.prose(&variable["description"], INNER_LEVEL);
            }
        }
    }

    pub fn outside_docs(&mut self, owner: &Value) {
        let docs = &owner["externalDocs"];
        if let Some(url) = docs["url"].as_str() {
            self.out.open("p");
            self.out.open_with("a", &[("href", url)]);
            self.out.text(docs["description"].as_str().unwrap_or(url));
            self.out.close("a");
            self.out.close("p");
        }
    }

    pub fn operation(
        &mut self,
        Operation { method, path, own, shared }: &Operation<'a>,
        level: usize,
    ) {
        own["operationId"].as_str().into_iter().for_each(|id| self.out.anchor(id));
        self.out.element(&format!("h{level}"), &format!("{} {path}", method.to_uppercase()));
        if own["deprecated"] == true {
            self.out.label("Deprecated");
        }
        self.out.element("p", own["summary"].as_str().unwrap_or_default());
        if own["description"] != own["summary"] {
            self.prose(&own["description"], INNER_LEVEL);
        }
        self.outside_docs(own);
        self.facts([("Operation id", &own["operationId"])].into_iter());
        self.servers(own);
        self.security(&own["security"]);

        let mut seen = HashSet::default();
        let parameters = [&own["parameters"], shared]
            .into_iter()
            .flat_map(items)
            .map(|it| self.documents.resolve(it));
        // OpenAPI 2 has the body among the parameters.
        let (bodies, parameters): (Vec<_>, Vec<_>) = parameters
            .filter(|it| it.is_object() && seen.insert((it["name"].as_str(), it["in"].as_str())))
            .partition(|it| it["in"] == "body");
        let rows = parameters.into_iter().map(|it| (shown(&it["name"]), shown(&it["in"]), it));
        self.parameters("Parameters", rows.collect());
        for body in
            bodies.into_iter().chain(own.get("requestBody")).map(|it| self.documents.resolve(it))
        {
            self.out.label(if body["required"] == true {
                "Request body (required)"
            } else {
                "Request body"
            });
            self.message(body, self.media_types(own, "consumes"), true);
        }
        for (status, response) in
            entries(&own["responses"]).filter(|(key, _)| !key.starts_with("x-"))
        {
            self.out.label(&format!("Response {status}"));
            // Errors mostly share a schema, which would be repeated for each.
            self.message(
                self.documents.resolve(response),
                self.media_types(own, "produces"),
                status.starts_with('2'),
            );
        }
        for sample in ["x-codeSamples", "x-code-samples"].iter().flat_map(|key| items(&own[key])) {
            let language = sample["lang"].as_str().map(str::to_lowercase);
            self.out.code_block(language.as_deref(), sample["source"].as_str().unwrap_or_default());
        }
    }

    fn media_types(&self, operation: &'a Value, key: &str) -> Vec<String> {
        items(operation.get(key).unwrap_or(&self.documents.root[key])).iter().map(shown).collect()
    }

    pub fn security(&mut self, requirements: &Value) {
        let scheme = |(name, scopes): (&String, &Value)| match items(scopes) {
            [] => name.clone(),
            scopes => {
                format!("{name} ({})", scopes.iter().map(shown).collect::<Vec<_>>().join(", "))
            }
        };
        let Some(options) = requirements.as_array() else { return };
        let options =
            options.iter().map(|all| entries(all).map(scheme).collect::<Vec<_>>().join(" and "));
        let mut options: Vec<_> =
            options.map(|it| if it.is_empty() { "none".into() } else { it }).collect();
        options.extend(options.is_empty().then(|| "none".into()));
        self.out.element("p", &format!("Authentication: {}", options.join(", or ")));
    }

    /// A request's body or a response. `media_types` are for OpenAPI 2, which has one schema for all.
    fn message(&mut self, message: &'a Value, media_types: Vec<String>, lists_fields: bool) {
        self.prose(&message["description"], INNER_LEVEL);
        let headers = entries(&message["headers"])
            .map(|(name, it)| (name.clone(), "header".into(), self.documents.resolve(it)));
        self.parameters("Headers", headers.collect());
        let mut bodies = Vec::from_iter(message.get("schema").map(|schema| (schema, media_types)));
        for (media_type, content) in entries(&message["content"]) {
            match bodies.last_mut().filter(|(schema, _)| **schema == content["schema"]) {
                Some((_, media_types)) => media_types.push(media_type.clone()),
                None => bodies.push((&content["schema"], vec![media_type.clone()])),
            }
        }
        for (schema, media_types) in bodies {
            let name = type_name(schema, &mut self.used);
            let parts = [media_types.join(", "), name].into_iter().filter(|part| !part.is_empty());
            self.out.element("p", &parts.collect::<Vec<_>>().join(": "));
            if lists_fields || named(schema).is_none() {
                self.schema(schema, true);
            }
        }
        entries(&message["examples"])
            .for_each(|(media_type, value)| self.example(media_type, value));
        for (_, content) in entries(&message["content"]) {
            self.example("", &content["example"]);
            for (name, example) in entries(&content["examples"]) {
                let example = self.documents.resolve(example);
                self.example(
                    example["summary"].as_str().unwrap_or(name),
                    example.get("value").unwrap_or(&example["externalValue"]),
                );
                self.prose(&example["description"], INNER_LEVEL);
            }
        }
    }

    fn example(&mut self, name: &str, value: &Value) {
        let (language, text) = match value {
            Value::Null => return,
            Value::String(text) => (None, text.clone()),
            value => (Some("json"), format!("{value:#}")),
        };
        self.out.element(
            "p",
            &if name.is_empty() { "Example:".into() } else { format!("Example, {name}:") },
        );
        self.out.code_block(language, &text);
    }

    pub fn named_schema(&mut self, name: &str, schema: &'a Value) {
        self.out.element("h3", name);
        self.out.element("p", &type_name(schema, &mut self.used));
        self.schema(schema, false);
    }

    fn schema(&mut self, schema: &'a Value, may_expand: bool) {
        let merged = Merged::of(schema, self.documents);
        self.prose(merged.get("description"), INNER_LEVEL);
        self.constraints(|key| if key == "example" { &Value::Null } else { merged.get(key) });
        let fields = schema::fields(schema, may_expand, self.documents);
        self.table(
            &["Field", "Type", "Required", "Description"],
            fields,
            |it, Field { path, schema, is_required }| {
                it.name_cell(&path);
                it.value_cells(&Value::Null, schema, is_required);
            },
        );
        [merged.get("example")]
            .into_iter()
            .chain(items(merged.get("examples")))
            .for_each(|it| self.example("", it));
    }

    /// Each has a name and a place.
    fn parameters(&mut self, label: &str, parameters: Vec<(String, String, &'a Value)>) {
        if !parameters.is_empty() {
            self.out.label(label);
        }
        let documents = self.documents;
        let rows = parameters.into_iter().flat_map(|(name, place, parameter)| {
            let content = entries(&parameter["content"]).next().map(|(_, content)| content);
            let schema = content.unwrap_or(parameter).get("schema").unwrap_or(parameter);
            let whole =
                Field { path: name.clone(), schema, is_required: parameter["required"] == true };
            let parts = schema::fields(schema, false, documents).into_iter();
            let parts = parts.map(move |field| {
                (Field { path: format!("{name}.{}", field.path), ..field }, &Value::Null)
            });
            [(whole, parameter)].into_iter().chain(parts).map(move |row| (row, place.clone()))
        });
        self.table(
            &["Name", "In", "Type", "Required", "Description"],
            rows.collect(),
            |it, ((field, parameter), place)| {
                it.name_cell(&field.path);
                it.out.element("td", &place);
                it.value_cells(parameter, field.schema, field.is_required);
            },
        );
    }

    fn table<Row>(&mut self, header: &[&str], rows: Vec<Row>, cells: impl Fn(&mut Self, Row)) {
        if rows.is_empty() {
            return;
        }
        self.out.open("table");
        header.iter().for_each(|name| self.out.element("th", name));
        for row in rows {
            if !self.is_full() {
                self.out.open("tr");
                cells(self, row);
            }
        }
        self.out.close("table");
    }

    fn name_cell(&mut self, name: &str) {
        self.out.open("td");
        self.out.element("code", name);
    }

    /// What a `parameter` says comes before what its schema does.
    fn value_cells(&mut self, parameter: &'a Value, schema: &'a Value, is_required: bool) {
        self.out.element("td", &type_name(schema, &mut self.used));
        self.out.element("td", if is_required { "yes" } else { "" });
        self.out.open("td");
        let merged = Merged::of(schema, self.documents);
        let of_items = |key: &str| {
            if matches!(key, "enum" | "description") {
                &merged.get("items")[key]
            } else {
                &Value::Null
            }
        };
        let get = |key: &str| {
            parameter
                .get(key)
                .or(Some(merged.get(key)).filter(|it| !it.is_null()))
                .unwrap_or(of_items(key))
        };
        self.prose(
            Some(get("description")).filter(|it| !it.is_null()).unwrap_or(&schema["title"]),
            INNER_LEVEL,
        );
        // A named schema's example is a whole object, which has its place in that schema's section.
        self.constraints(|key| {
            if key == "example" && named(schema).is_some() { &parameter[key] } else { get(key) }
        });
        let examples =
            entries(&parameter["examples"]).map(|(_, it)| &self.documents.resolve(it)["value"]);
        self.facts(examples.chain(items(&schema["examples"])).map(|value| ("Example", value)));
    }

    fn constraints(&mut self, get: impl Fn(&str) -> &'a Value) {
        FLAGS
            .iter()
            .filter(|(key, _)| *get(key) == true)
            .for_each(|(_, flag)| self.out.element("p", flag));
        self.facts(FACTS.iter().map(|&(key, label)| (label, get(key))));
    }

    /// A line for each that has a value.
    pub fn facts<'v>(&mut self, facts: impl Iterator<Item = (&'v str, &'v Value)>) {
        for (label, value) in facts.filter(|(_, value)| !value.is_null() && **value != "") {
            self.out.open("p");
            self.out.text(&format!("{label}: "));
            let values =
                if label == FACTS[0].1 { items(value) } else { std::slice::from_ref(value) };
            for (index, value) in values.iter().enumerate() {
                self.out.text(if index > 0 { ", " } else { "" });
                self.out.element("code", &shown(value));
            }
            self.out.close("p");
        }
    }

    /// Whether references have repeated so much that the document is refused.
    pub fn is_full(&self) -> bool {
        const MAX_MARKUP_BYTES: usize = 64 << 20;
        self.out.len() > MAX_MARKUP_BYTES || self.documents.is_exhausted()
    }
}

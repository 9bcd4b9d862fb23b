//! OpenAPI 2 and 3 documents as a reference, with a section for each operation.

mod page;
mod refs;
mod schema;
mod viewer;
mod writer;

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use serde_json::Value;
use url::Url;

pub use self::viewer::Viewer;
pub(super) use self::viewer::{MAX_DOCUMENTS, is_openapi};
use self::{
    refs::Documents,
    writer::{Operation, ReferenceWriter},
};
use super::{
    Source,
    markup::{Converted, Markup},
};
use crate::{
    base::{Code, Error, Result},
    text::is_listed,
};

const METHODS: &str = "get put post delete options head patch trace query";
const MAX_NOTES: usize = 5;

/// References are relative to `base`.
pub fn read(text: &str, base: Option<&Url>, source: Source) -> Result<Converted> {
    let subject = source.subject();
    let root = refs::parse(text).map_err(|cause| Error::damaged(subject, cause))?;
    let documents = &Documents::new(root, base, source.resources);
    let (root, info) = (&documents.root, &documents.root["info"]);
    let schemas = declared_schemas(root);
    let mut writer = ReferenceWriter { out: Markup::default(), documents, used: VecDeque::new() };
    writer.used.extend(schemas.iter().map(String::as_str));
    writer.introduction();
    writer.operations();
    writer.schemas();
    if writer.is_full() {
        let message =
            format!("{subject} repeats its schemas too often to be written out. Try splitting it.");
        return Err(Error::new(Code::TooLarge, message));
    }
    let broken = documents.broken.take().into_iter().take(MAX_NOTES);
    Ok(Converted {
        body: writer.out,
        title: info["title"].as_str().map(String::from),
        description: info["summary"].as_str().map(String::from),
        notes: broken
            .map(|(to, why)| format!("{subject} refers to {to}, which is left out: {why}."))
            .collect(),
        missing: documents.missing.take().into_iter().collect(),
        ..Converted::default()
    })
}

/// A reference to each.
fn declared_schemas(root: &Value) -> Vec<String> {
    let escaped = |name: &str| name.replace('~', "~0").replace('/', "~1").replace('%', "%25");
    let within = |path| {
        entries(root.pointer(path).unwrap_or(&Value::Null))
            .map(move |(name, _)| format!("#{path}/{}", escaped(name)))
    };
    within("/components/schemas").chain(within("/definitions")).collect()
}

impl<'a> ReferenceWriter<'a> {
    fn introduction(&mut self) {
        let root = &self.documents.root;
        let info = &root["info"];
        self.facts([("Version", &info["version"])].into_iter());
        self.prose(&info["summary"], 2);
        self.prose(&info["description"], 2);
        self.outside_docs(root);
        let (contact, licence) = (&info["contact"], &info["license"]);
        let about = [
            ("Terms", &info["termsOfService"]),
            ("Contact", &contact["email"]),
            ("Contact", &contact["url"]),
            ("Licence", &licence["name"]),
        ];
        self.facts(
            about.into_iter().chain([("Host", &root["host"]), ("Base path", &root["basePath"])]),
        );
        self.servers(root);
        self.security(&root["security"]);
        let schemes =
            root.get("securityDefinitions").unwrap_or(&root["components"]["securitySchemes"]);
        for (index, (name, scheme)) in entries(schemes).enumerate() {
            if index == 0 {
                self.out.element("h2", "Authentication");
            }
            self.out.label(name);
            self.security_scheme(self.documents.resolve(scheme));
        }
    }

    fn security_scheme(&mut self, scheme: &Value) {
        self.prose(&scheme["description"], 3);
        for part in [scheme].into_iter().chain(entries(&scheme["flows"]).map(|(_, flow)| flow)) {
            let is_setting = |(key, value): &(&String, &Value)| {
                value.is_string() && *key != "description" && !key.starts_with("x-")
            };
            self.facts(
                entries(part)
                    .filter(is_setting)
                    .chain(entries(&part["scopes"]))
                    .map(|(key, value)| (&**key, value)),
            );
        }
    }

    /// Under their first tags, in the order in which the document lists those.
    fn operations(&mut self) {
        let root = &self.documents.root;
        let mut by_tag: HashMap<_, Vec<_>> = HashMap::default();
        let mut order =
            Vec::from_iter(items(&root["tags"]).iter().map(|tag| (tag["name"].as_str(), tag)));
        for operation in self.operations_in(&root["paths"]) {
            let tag = operation.own["tags"][0].as_str();
            order.push((tag, &Value::Null));
            by_tag.entry(tag).or_default().push(operation);
        }
        by_tag.remove(&None).iter().flatten().for_each(|it| self.operation(it, 2));
        let mut seen = HashSet::default();
        for (name, tag) in
            order.into_iter().filter(|(name, _)| name.is_some() && seen.insert(*name))
        {
            self.out.element("h2", tag["x-displayName"].as_str().or(name).unwrap_or_default());
            self.prose(&tag["description"], 3);
            self.outside_docs(tag);
            by_tag.remove(&name).iter().flatten().for_each(|it| self.operation(it, 3));
        }
        let callbacks = self
            .operations_in(&root["paths"])
            .into_iter()
            .flat_map(|it| entries(&it.own["callbacks"]));
        let sent = callbacks.map(|(_, callback)| self.documents.resolve(callback));
        let sent = sent
            .chain([&root["webhooks"], &root["x-webhooks"]])
            .flat_map(|it| self.operations_in(it));
        for (index, operation) in sent.collect::<Vec<_>>().iter().enumerate() {
            if index == 0 {
                self.out.element("h2", "Webhooks");
            }
            self.operation(operation, 3);
        }
    }

    fn operations_in(&self, paths: &'a Value) -> Vec<Operation<'a>> {
        let operations = entries(paths).flat_map(|(path, item)| {
            let item = self.documents.resolve(item);
            let methods =
                entries(item).filter(|(key, _)| is_listed(METHODS, key) && self.documents.step());
            methods.map(|(method, own)| Operation {
                method,
                path,
                own: self.documents.resolve(own),
                shared: &item["parameters"],
            })
        });
        operations.collect()
    }

    fn schemas(&mut self) {
        let mut written = HashSet::default();
        while let Some(reference) = self.used.pop_front().filter(|_| !self.is_full()) {
            let schema = self.documents.resolve(self.documents.target(reference));
            if !schema.is_null() && written.insert(std::ptr::from_ref(schema)) {
                if written.len() == 1 {
                    self.out.element("h2", "Schemas");
                }
                self.named_schema(&refs::name_of(reference), schema);
            }
        }
    }
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn items(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

/// A string less its quotes, or else JSON.
fn shown(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

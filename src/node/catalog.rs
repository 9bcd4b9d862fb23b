//! The schemas from which the CLI's flags and `index.d.ts` are made.

use napi_derive::napi;
use schemars::{JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings};
use serde_json::{Map, json};

use crate::{
    base::{Code, options, to_json},
    convert, crawl, fetch, llm,
};

type MakeSchema = fn() -> Schema;

#[derive(Default)]
pub struct Catalog {
    options: Vec<(&'static str, MakeSchema)>,
    results: Vec<fn(&mut SchemaGenerator) -> Schema>,
    inputs: Vec<fn(&mut SchemaGenerator) -> Schema>,
}

impl Catalog {
    /// `name` is the interface's in TypeScript.
    pub fn options<T: JsonSchema>(&mut self, name: &'static str) {
        self.options.push((name, options::schema::<T>));
    }

    /// A type that JavaScript receives, and every type within it.
    pub fn result<T: JsonSchema>(&mut self) {
        self.results.push(SchemaGenerator::subschema_for::<T>);
    }

    /// As `result`, for a type that JavaScript passes in, where a field with a default is optional.
    pub fn input<T: JsonSchema>(&mut self) {
        self.inputs.push(SchemaGenerator::subschema_for::<T>);
    }

    fn all() -> Self {
        let mut catalog = Self::default();
        catalog.result::<Code>();
        // Sets that several jobs share, so that `index.d.ts` documents each of their options once.
        catalog.options::<convert::ExtractOptions>("ContentOptions");
        catalog.options::<fetch::RenderOptions>("BrowserOptions");
        catalog.options::<fetch::FetchOptions>("RequestOptions");
        catalog.options::<crawl::CrawlOptions>("SiteOptions");
        catalog.options::<llm::ModelOptions>("ModelOptions");
        super::html::describe(&mut catalog);
        super::extract::describe(&mut catalog);
        super::crawl::describe(&mut catalog);
        super::okf::describe(&mut catalog);
        super::sync::describe(&mut catalog);
        super::search::describe(&mut catalog);
        catalog
    }
}

#[napi(catch_unwind)]
pub fn options_schema(name: String) -> Option<String> {
    let (_, schema) = Catalog::all().options.into_iter().find(|(known, _)| *known == name)?;
    Some(to_json(&schema()))
}

#[napi(catch_unwind)]
pub fn all_schemas() -> String {
    let Catalog { options, results, inputs } = Catalog::all();
    let options: Map<_, _> =
        options.iter().map(|(name, schema)| (name.to_string(), schema().into())).collect();
    let mut types = Map::new();
    let settings = SchemaSettings::default;
    for (settings, list) in [(settings().for_serialize(), results), (settings(), inputs)] {
        let mut generator = settings.into_generator();
        for describe in list {
            describe(&mut generator);
        }
        types.extend(generator.definitions().clone());
    }
    to_json(&json!({ "options": options, "results": types }))
}

//! The OpenAPI document. Its schemas are made from the types that the routes read and write.

use schemars::{JsonSchema, SchemaGenerator, generate::SchemaSettings};
use serde_json::{Value, json};

use super::{
    body::MAX_BODY_BYTES,
    error::ApiError,
    firecrawl::{self, MAX_OPEN_JOBS, VERSIONS},
    jina,
    routes::{ExportRequest, Health, SearchRequest},
    scraper::MAX_OPEN_SCRAPES,
};
use crate::{
    jobs::sync::Manifest,
    output::feed::{ChunkChange, Record, Run},
    search::Hit,
};

/// What a route that reads pages may answer, besides 200.
const PAGE_ERRORS: [&str; 7] = ["400", "401", "408", "413", "415", "422", "429"];

pub fn document() -> Value {
    let settings = SchemaSettings::draft2020_12()
        .with(|it| it.definitions_path = "/components/schemas".into());
    let mut api = Api {
        requests: settings.clone().into_generator(),
        responses: settings.for_serialize().into_generator(),
        paths: json!({}),
    };
    api.add_own_routes();
    VERSIONS.into_iter().for_each(|version| api.add_firecrawl_routes(version));
    api.add_reader_routes();
    let mut schemas = api.responses.take_definitions(true);
    schemas.extend(api.requests.take_definitions(true));
    json!({
        "openapi": "3.1.0",
        "info": { "title": "cyte", "version": env!("CARGO_PKG_VERSION") },
        "paths": api.paths,
        "security": [{}, { "token": [] }],
        "components": {
            "schemas": schemas,
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
        },
    })
}

struct Api {
    requests: SchemaGenerator,
    responses: SchemaGenerator,
    paths: Value,
}

impl Api {
    /// `route` is a method and a path. `E` is the type of its errors.
    fn add<E: JsonSchema>(
        &mut self,
        route: &str,
        id: &str,
        summary: &str,
        errors: &[&str],
    ) -> &mut Value {
        let (method, path) = route.split_once(' ').expect("a route has both");
        let error = self.schema::<E>();
        let operation = &mut self.paths[path][method];
        *operation = json!({ "operationId": id, "summary": summary });
        for &status in ["403"].iter().chain(errors) {
            operation["responses"][status] = response(&describe_status(status), &error);
        }
        operation
    }

    fn schema<T: JsonSchema>(&mut self) -> Value {
        self.responses.subschema_for::<T>().into()
    }

    fn body<T: JsonSchema>(&mut self) -> Value {
        let schema = self.requests.subschema_for::<T>();
        json!({ "required": true, "content": { "application/json": { "schema": schema } } })
    }

    fn add_own_routes(&mut self) {
        let (run, body) = (self.schema::<Run>(), self.body::<Manifest>());
        let errors = ["401", "413", "415", "422", "429"];
        let create =
            self.add::<ApiError>("post /api/crawls", "createRun", "Sync a manifest", &errors);
        create["parameters"] = json!([{ "name": "wait", "in": "query", "schema": { "type": "boolean", "default": true } }]);
        create["responses"]["202"] = response("With wait=false: the run has been accepted.", &run);
        exchange(create, Some(body), response("The run has ended. Its status says how.", &run));

        let show = self.add::<ApiError>(
            "get /api/crawls/{run_id}",
            "showRun",
            "Show a run",
            &["401", "404"],
        );
        show["parameters"] = json!([path_parameter("run_id")]);
        exchange(show, None, response("The run.", &run));

        let answer = response("The newest revision of each.", &self.schema::<Vec<Manifest>>());
        exchange(
            self.add::<ApiError>("get /api/sources", "listManifests", "List manifests", &["401"]),
            None,
            answer,
        );

        let export = |name: &str, items: Value| json!({ "type": "object", "properties": { "run": run, name: items }, "required": ["run", name] });
        let exports = [
            export("records", self.schema::<Vec<Record>>()),
            export("chunks", self.schema::<Vec<ChunkChange>>()),
        ];
        let mut answer = response("The export, streamed.", &json!({ "oneOf": exports }));
        answer["content"]["application/x-ndjson"] = json!({});
        let (body, errors) =
            (self.body::<ExportRequest>(), ["401", "404", "409", "413", "415", "422"]);
        exchange(
            self.add::<ApiError>("post /api/exports/build", "buildExport", "Export a run", &errors),
            Some(body),
            answer,
        );

        let (body, answer) = (
            self.body::<SearchRequest>(),
            response("The hits, best first.", &self.schema::<Vec<Hit>>()),
        );
        exchange(
            self.add::<ApiError>("post /api/search", "search", "Search the stored pages", &errors),
            Some(body),
            answer,
        );

        let answer = response("The server is up.", &self.schema::<Health>());
        let health = self.add::<ApiError>("get /healthz", "health", "Check the server", &[]);
        health["security"] = json!([]);
        exchange(health, None, answer);
    }

    fn add_firecrawl_routes(&mut self, version: &str) {
        use firecrawl::*;
        let id = |name: &str| format!("{name}{}", version[1..].to_uppercase());
        let started = response("The job has begun.", &self.schema::<JobStarted>());
        for (path, name, summary, body, answer) in [
            (
                "/scrape",
                "scrape",
                "Read a page",
                self.body::<ScrapeRequest>(),
                response("The page.", &self.schema::<Scraped>()),
            ),
            (
                "/map",
                "map",
                "List a site's addresses",
                self.body::<MapRequest>(),
                response("The addresses.", &self.schema::<Mapped>()),
            ),
            (
                JOB_PATHS[0],
                "startCrawl",
                "Start a crawl",
                self.body::<CrawlRequest>(),
                started.clone(),
            ),
            (
                JOB_PATHS[1],
                "startBatch",
                "Start to read many pages",
                self.body::<BatchRequest>(),
                started,
            ),
        ] {
            let route = format!("post {version}{path}");
            exchange(
                self.add::<Failure>(&route, &id(name), summary, &PAGE_ERRORS),
                Some(body),
                answer,
            );
        }
        let answer = response("The crawls that have not ended.", &self.schema::<ActiveCrawls>());
        let route = format!("get {version}/crawl/active");
        exchange(
            self.add::<Failure>(&route, &id("listCrawls"), "List crawls", &["401"]),
            None,
            answer,
        );

        let count = |name, minimum| json!({ "name": name, "in": "query", "schema": { "type": "integer", "minimum": minimum, "maximum": u32::MAX } });
        for (path, noun) in JOB_PATHS.into_iter().zip(["Crawl", "Batch"]) {
            for (method, ending, verb, summary, schema) in [
                (
                    "get",
                    "",
                    "show",
                    "Give a job's status and documents",
                    self.schema::<JobProgress>(),
                ),
                ("delete", "", "cancel", "Cancel a job", self.schema::<JobCancelled>()),
                (
                    "get",
                    "/errors",
                    "listErrorsOf",
                    "List a job's failed pages",
                    self.schema::<JobErrors>(),
                ),
            ] {
                let (route, id) = (
                    format!("{method} {version}{path}/{{id}}{ending}"),
                    id(&format!("{verb}{noun}")),
                );
                let operation =
                    self.add::<Failure>(&route, &id, summary, &["400", "401", "404", "409"]);
                let paging =
                    [count("skip", 0), count("limit", 1)].into_iter().filter(|_| verb == "show");
                operation["parameters"] =
                    [path_parameter("id")].into_iter().chain(paging).collect();
                exchange(operation, None, response("The job exists.", &schema));
            }
        }
    }

    fn add_reader_routes(&mut self) {
        let mut answer = response(
            "The page, in the form that the headers ask for.",
            &self.schema::<jina::Answer>(),
        );
        for kind in ["text/plain", "text/event-stream", "image/png"] {
            answer["content"][kind] = json!({});
        }
        let header = |(name, description)| json!({ "name": name, "in": "header", "description": description, "schema": { "type": "string" } });
        let (headers, errors) = (jina::HEADERS.map(header), [&PAGE_ERRORS[..], &["409"]].concat());
        let own_error = self.schema::<ApiError>();
        let get = self.add::<jina::Failure>(
            "get /{url}",
            "read",
            "Read the page whose address is the path",
            &errors,
        );
        get["parameters"] = [path_parameter("url")].into_iter().chain(headers.clone()).collect();
        get["responses"]["404"] = response("The path is not an address.", &own_error);
        exchange(get, None, answer.clone());

        let body = self.body::<jina::ReaderRequest>();
        let post = self.add::<jina::Failure>("post /", "readPosted", "Read a page", &errors);
        post["parameters"] = json!(headers);
        exchange(post, Some(body), answer);
    }
}

fn exchange(operation: &mut Value, body: Option<Value>, answer: Value) {
    if let Some(body) = body {
        operation["requestBody"] = body;
    }
    operation["responses"]["200"] = answer;
}

fn describe_status(status: &str) -> String {
    match status {
        "400" => "The message names the field that is wrong, or that cyte does not support.".into(),
        "401" => "The token is missing or wrong.".into(),
        "403" => {
            "A web page may have sent the request, or the address is private or forbidden.".into()
        }
        "404" => "There is no such run, job or folder.".into(),
        "408" => "The page took too long.".into(),
        "409" => "The run has not ended, the job has, or the page is over its budget.".into(),
        "413" => format!("The body is larger than {MAX_BODY_BYTES} bytes."),
        "415" => "The body is not sent as application/json.".into(),
        "429" => format!(
            "Too many runs, {MAX_OPEN_JOBS} jobs or {MAX_OPEN_SCRAPES} pages are open, or the stored results are at their limit."
        ),
        _ => "A field cannot be used, or the page cannot be read. The message says why.".into(),
    }
}

fn path_parameter(name: &str) -> Value {
    json!({ "name": name, "in": "path", "required": true, "schema": { "type": "string" } })
}

fn response(description: &str, schema: &Value) -> Value {
    json!({ "description": description, "content": { "application/json": { "schema": schema } } })
}

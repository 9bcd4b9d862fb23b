//! The OpenAPI document. Its schemas are made from the types that the routes read and write.

use schemars::{JsonSchema, SchemaGenerator, generate::SchemaSettings};
use serde_json::{Value, json};

use super::{
    error::ApiError,
    routes::{ExportRequest, Health, MAX_BODY_BYTES},
};
use crate::{
    jobs::sync::Manifest,
    output::feed::{ChunkChange, Record, Run},
};

pub fn document() -> Value {
    let settings = SchemaSettings::draft2020_12()
        .with(|it| it.definitions_path = "/components/schemas".into());
    let mut requests = settings.clone().into_generator();
    let mut responses = settings.for_serialize().into_generator();
    let paths = paths(&mut requests, &mut responses);
    let mut schemas = responses.take_definitions(true);
    schemas.extend(requests.take_definitions(true));
    json!({
        "openapi": "3.1.0",
        "info": { "title": "cyte", "version": env!("CARGO_PKG_VERSION") },
        "paths": paths,
        "security": [{}, { "token": [] }],
        "components": {
            "schemas": schemas,
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
        },
    })
}

fn paths(requests: &mut SchemaGenerator, responses: &mut SchemaGenerator) -> Value {
    let (run, error) = (schema::<Run>(responses), schema::<ApiError>(responses));
    let operation = |id: &str, summary: &str, mut own: Value, error_statuses: &[&str]| {
        for &status in ["403"].iter().chain(error_statuses) {
            own["responses"][status] = response(&describe_status(status), &error);
        }
        (own["operationId"], own["summary"]) = (id.into(), summary.into());
        own
    };
    let export = |name: &str, items: Value| json!({ "type": "object", "properties": { "run": run, name: items }, "required": ["run", name] });
    let exports = [
        export("records", schema::<Vec<Record>>(responses)),
        export("chunks", schema::<Vec<ChunkChange>>(responses)),
    ];
    let mut exported = response("The export, streamed.", &json!({ "oneOf": exports }));
    exported["content"]["application/x-ndjson"] = json!({});
    let create_run = json!({
        "parameters": [{ "name": "wait", "in": "query", "schema": { "type": "boolean", "default": true } }],
        "requestBody": body::<Manifest>(requests),
        "responses": {
            "200": response("The run has ended. Its status says how.", &run),
            "202": response("With wait=false: the run has been accepted.", &run),
        },
    });
    let show_run = json!({
        "parameters": [{ "name": "run_id", "in": "path", "required": true, "schema": { "type": "string" } }],
        "responses": { "200": response("The run.", &run) },
    });
    let manifests = response("The newest revision of each.", &schema::<Vec<Manifest>>(responses));
    let list_manifests = json!({ "responses": { "200": manifests } });
    let build_export =
        json!({ "requestBody": body::<ExportRequest>(requests), "responses": { "200": exported } });
    let health = response("The server is up.", &schema::<Health>(responses));
    let health = json!({ "security": [], "responses": { "200": health } });
    let (sync_errors, export_errors) =
        (["401", "413", "415", "422", "429"], ["401", "404", "409", "413", "415", "422"]);
    json!({
        "/api/crawls": { "post": operation("createRun", "Sync a manifest", create_run, &sync_errors) },
        "/api/crawls/{run_id}": { "get": operation("showRun", "Show a run", show_run, &["401", "404"]) },
        "/api/sources": { "get": operation("listManifests", "List manifests", list_manifests, &["401"]) },
        "/api/exports/build": { "post": operation("buildExport", "Export a run", build_export, &export_errors) },
        "/healthz": { "get": operation("health", "Check the server", health, &[]) },
    })
}

fn describe_status(status: &str) -> String {
    match status {
        "401" => "The token is missing or wrong.".into(),
        "403" => {
            "The Host or Origin header shows that a web page may have sent the request.".into()
        }
        "404" => "There is no such run.".into(),
        "409" => "The run has not ended.".into(),
        "413" => format!("The body is larger than {MAX_BODY_BYTES} bytes."),
        "415" => "The body is not sent as application/json.".into(),
        "429" => "Too many runs are open.".into(),
        _ => "The message names the field that cannot be used.".into(),
    }
}

fn schema<T: JsonSchema>(generator: &mut SchemaGenerator) -> Value {
    generator.subschema_for::<T>().into()
}

fn body<T: JsonSchema>(generator: &mut SchemaGenerator) -> Value {
    json!({ "required": true, "content": { "application/json": { "schema": schema::<T>(generator) } } })
}

fn response(description: &str, schema: &Value) -> Value {
    json!({ "description": description, "content": { "application/json": { "schema": schema } } })
}

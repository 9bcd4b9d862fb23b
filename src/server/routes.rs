//! The router, and cyte's own routes.

use std::{num::NonZeroU32, sync::Arc};

use axum::{
    Json, Router,
    body::Body,
    extract::{
        Path, Query, State,
        rejection::{PathRejection, QueryRejection},
    },
    http::{StatusCode, header},
    middleware::{from_fn, from_fn_with_state},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use futures_util::stream;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Service, ServiceState,
    body::JsonBytes,
    error::{ApiError, ApiResult, write_errors},
    firecrawl, guard, jina, openapi,
};
use crate::{
    base::{Code, Error, compute, options, to_json},
    jobs::sync::Manifest,
    markdown::ChunkOptions,
    output::feed::{self, ExportFormat, ExportOptions, History, Run, RunsOptions},
    search::{self, Hit, SearchOptions},
};

pub fn router(service: Arc<Service>) -> Router {
    let guard = service.guard.clone();
    Router::new()
        .route("/api/crawls", post(create_run))
        .route("/api/crawls/{run_id}", get(show_run))
        .route("/api/sources", get(list_manifests))
        .route("/api/exports/build", post(build_export))
        .route("/api/search", post(search_pages))
        .route("/", post(jina::read_posted))
        .merge(firecrawl::router())
        .route_layer(from_fn_with_state(guard.clone(), guard::require_token))
        .route("/healthz", get(health))
        .route("/openapi.json", get(|| async { Json(openapi::document()) }))
        .fallback(jina::read_path)
        .layer(from_fn_with_state(guard, guard::reject_cross_origin))
        .layer(from_fn(write_errors))
        .with_state(service)
}

#[derive(Deserialize)]
struct CreateRunQuery {
    wait: Option<String>,
}

async fn create_run(
    State(service): ServiceState,
    query: Result<Query<CreateRunQuery>, QueryRejection>,
    JsonBytes(body): JsonBytes,
) -> ApiResult<Response> {
    let wait = query.map(|Query(query)| query.wait.map(|wait| wait.to_ascii_lowercase()));
    let wait = match wait.as_ref().map(Option::as_deref) {
        Ok(None | Some("true" | "1")) => true,
        Ok(Some("false" | "0")) => false,
        _ => return Err(ApiError::invalid("wait", "expected true or false")),
    };
    let manifest = compute(move || Manifest::read(&body)).await?;
    let job = service.job()?;
    let permit = service
        .open_runs
        .clone()
        .try_acquire_owned()
        .map_err(|_| ApiError::busy("Too many runs are open"))?;
    let (accepted, begun) = tokio::sync::oneshot::channel();
    let running = service.runs.clone().spawn(async move {
        let tracker = &service.tracker;
        let run = tracker.accept(manifest).await?;
        let _ = accepted.send(run.run().clone());
        let grace_expired = async {
            service.grace_expired.cancelled().await;
            Error::new(
                Code::Aborted,
                "The server stopped before the run ended. Nothing was changed.",
            )
        };
        let run = tracker.run(run, &job, grace_expired).await?;
        let (ended, service) = (run.clone(), service.clone());
        // The client that waits for the run does not wait for the webhook's retries.
        service.runs.clone().spawn(async move {
            let _permit = permit;
            service.tracker.announce(&ended, &job).await
        });
        Ok::<_, Error>(run)
    });
    Ok(match begun.await {
        Ok(run) if !wait => {
            let location = [(header::LOCATION, format!("/api/crawls/{}", run.run_id))];
            (StatusCode::ACCEPTED, location, Json(run)).into_response()
        }
        _ => Json(running.await.map_err(Error::from)??).into_response(),
    })
}

async fn show_run(
    State(service): ServiceState,
    id: Result<Path<String>, PathRejection>,
) -> ApiResult<Json<Run>> {
    let id = id.map(|Path(id)| id).unwrap_or_default();
    // Another process may share the store.
    let find = move |history: &History| history.fail_killed_runs().and_then(|()| history.run(&id));
    Ok(Json(service.tracker.history.with(find).await?.run))
}

async fn list_manifests(State(service): ServiceState) -> ApiResult<Json<Vec<Manifest>>> {
    Ok(Json(service.tracker.history.with(History::manifests).await?))
}

/// Which run to export, and how.
#[derive(Deserialize, JsonSchema)]
pub struct ExportRequest {
    /// The run.
    run_id: String,
    /// Give only what changed since the run before.
    #[serde(default)]
    changed: bool,
    /// Give only what changed since this run.
    since: Option<String>,
    /// Give chunks to upsert and delete, in place of whole records.
    #[serde(default)]
    chunks: bool,
    /// The most tokens in a chunk.
    max_tokens: Option<NonZeroU32>,
    /// "jsonl" gives one record or chunk a line, and not the run.
    #[serde(default)]
    format: ExportFormat,
}

async fn build_export(State(service): ServiceState, body: JsonBytes) -> ApiResult<Response> {
    let ExportRequest { run_id, changed, since, chunks, max_tokens, format } = body.parse()?;
    let chunk = max_tokens.map(|max| ChunkOptions { max_tokens: max.get() as usize });
    let runs = RunsOptions { store: service.store.clone(), manifest_id: None };
    let options = ExportOptions { runs, changed, since, chunks, chunk: chunk.unwrap_or_default() };
    let permit = service.exports.clone().acquire_owned().await;
    let (_, pieces) = feed::export(Some(run_id), options, format).await?;
    // An error in mid-stream breaks the connection, so that a truncated export cannot look
    // complete.
    let pieces = stream::try_unfold((pieces, permit), |(mut pieces, permit)| async {
        Ok::<_, Error>(pieces.next().await?.map(|piece| (piece, (pieces, permit))))
    });
    let kind =
        if format == ExportFormat::Json { "application/json" } else { "application/x-ndjson" };
    Ok(([(header::CONTENT_TYPE, kind)], Body::from_stream(pieces)).into_response())
}

/// What to search for. The folder is the server's to choose.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SearchRequest {
    /// Any text.
    #[serde(skip_serializing)]
    query: String,
    /// The most hits to give.
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<NonZeroU32>,
    /// Search only the pages beneath this address.
    #[serde(skip_serializing_if = "Option::is_none")]
    site: Option<String>,
    /// Give only the hits that fit in this many tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<NonZeroU32>,
}

async fn search_pages(State(service): ServiceState, body: JsonBytes) -> ApiResult<Json<Vec<Hit>>> {
    let request: SearchRequest = body.parse()?;
    let folder = Some(service.search_folder.clone());
    let options = SearchOptions { folder, ..options::read(&to_json(&request))? };
    let _permit = service.exports.acquire().await;
    Ok(Json(search::search(request.query, options).await?))
}

/// The server is up.
#[derive(Serialize, JsonSchema)]
pub struct Health {
    /// Always true.
    ok: bool,
    /// Who writes the records: "deterministic" with no model, else "openai" or "azure".
    provider_mode: &'static str,
}

async fn health(State(service): ServiceState) -> Json<Health> {
    Json(Health { ok: true, provider_mode: service.provider_mode })
}

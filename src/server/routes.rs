//! The routes.

use std::{num::NonZeroU32, sync::Arc};

use axum::{
    Json, Router,
    body::Body,
    extract::{
        FromRequest, Path, Query, Request, State,
        rejection::{PathRejection, QueryRejection},
    },
    http::{StatusCode, header},
    middleware::from_fn_with_state,
    response::{IntoResponse, Response},
    routing::{get, post},
};
use futures_util::{StreamExt, stream};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Service,
    error::ApiError,
    guard::{self, Guard},
    openapi,
};
use crate::{
    base::{Code, Error, compute},
    jobs::sync::Manifest,
    markdown::ChunkOptions,
    output::feed::{self, ExportFormat, ExportOptions, History, Run, RunsOptions},
};

pub const MAX_BODY_BYTES: usize = 4 << 20;
/// An oversized body is drained up to this size, or many clients would see a broken pipe, not the
/// 413.
const MAX_DRAINED_BYTES: usize = 128 << 20;

type ApiResult<T> = Result<T, ApiError>;
type ServiceState = State<Arc<Service>>;

pub fn router(service: Arc<Service>, guard: Guard) -> Router {
    let not_found = || async {
        ApiError::new(
            StatusCode::NOT_FOUND,
            "NOT_FOUND",
            "There is no such route. See /openapi.json.",
        )
    };
    Router::new()
        .route("/api/crawls", post(create_run))
        .route("/api/crawls/{run_id}", get(show_run))
        .route("/api/sources", get(list_manifests))
        .route("/api/exports/build", post(build_export))
        .route_layer(from_fn_with_state(guard.clone(), guard::require_token))
        .route("/healthz", get(health))
        .route("/openapi.json", get(|| async { Json(openapi::document()) }))
        .fallback(not_found)
        .layer(from_fn_with_state(guard, guard::reject_cross_origin))
        .with_state(service)
}

/// A body that says it is JSON, and is within the limit.
struct JsonBytes(Vec<u8>);

impl<S: Send + Sync> FromRequest<S> for JsonBytes {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &S) -> ApiResult<Self> {
        guard::require_json(request.headers())?;
        let mut parts = request.into_body().into_data_stream();
        let (mut body, mut length) = (Vec::new(), 0);
        while length <= MAX_DRAINED_BYTES
            && let Some(part) = parts.next().await
        {
            let part = part.map_err(|cause| bad_request("body", cause))?;
            length += part.len();
            if length <= MAX_BODY_BYTES {
                body.extend_from_slice(&part);
            }
        }
        if length > MAX_BODY_BYTES {
            let message = format!("The body is larger than {MAX_BODY_BYTES} bytes.");
            return Err(Error::new(Code::TooLarge, message).into());
        }
        Ok(Self(body))
    }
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
        _ => return Err(bad_request("wait", "expected true or false")),
    };
    let manifest = compute(move || Manifest::read(&body)).await?;
    let busy = |why| {
        ApiError::new(StatusCode::TOO_MANY_REQUESTS, "BUSY", format!("{why}. Try again soon."))
    };
    let job = service.job.lock().unwrap().clone().ok_or_else(|| busy("The server is stopping"))?;
    let permit = service
        .open_runs
        .clone()
        .try_acquire_owned()
        .map_err(|_| busy("Too many runs are open"))?;
    let (accepted, begun) = tokio::sync::oneshot::channel();
    let running = service.runs.clone().spawn(async move {
        let (_permit, tracker) = (permit, &service.tracker);
        let run = tracker.accept(manifest).await?;
        let _ = accepted.send(run.run().clone());
        let grace_expired = async {
            service.grace_expired.cancelled().await;
            Error::new(
                Code::Aborted,
                "The server stopped before the run ended. Nothing was changed.",
            )
        };
        tracker.run(run, &job, grace_expired).await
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

async fn build_export(
    State(service): ServiceState,
    JsonBytes(body): JsonBytes,
) -> ApiResult<Response> {
    let text = encoding_rs::UTF_8.decode(&body).0;
    let ExportRequest { run_id, changed, since, chunks, max_tokens, format } =
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&text))
            .map_err(|cause| bad_request("body", cause))?;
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

fn bad_request(subject: &str, problem: impl std::fmt::Display) -> ApiError {
    Error::new(Code::InvalidOption, format!("Invalid {subject}: {problem}.")).into()
}

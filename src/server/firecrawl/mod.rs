//! The routes of Firecrawl's API, v1 and v2, on cyte's own jobs.

mod document;
mod notifier;
mod request;
mod responses;
mod runner;
mod scrape_options;
mod site_options;
mod store;

use std::{cmp::Reverse, num::NonZeroU32, sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::{FromRequestParts, OriginalUri, Path, Query, State, rejection::QueryRejection},
    http::{StatusCode, header, request::Parts},
    routing::{get, post},
};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use self::{
    document::Document,
    notifier::{Notifier, WebhookRequest},
    request::read,
    runner::{JobEvent, Work},
    scrape_options::{Layout, ScrapeOptions},
    store::{JobKind, JobStatus, JobStore, PageError, StoredJob},
};
pub(super) use self::{
    document::png_url,
    responses::*,
    runner::{MAX_OPEN_JOBS, Runner},
    site_options::{BatchRequest, CrawlRequest, MapRequest},
    store::SharedStore,
};
use super::{
    Service, ServiceState,
    body::JsonBytes,
    error::{ApiError, ApiResult},
    scraper::parse_address,
};
use crate::base::{Code, Job};

pub const VERSIONS: [&str; 2] = ["/v1", "/v2"];
pub const JOB_PATHS: [&str; 2] = ["/crawl", "/batch/scrape"];

pub fn owns(path: &str) -> bool {
    VERSIONS.iter().any(|version| path.strip_prefix(version).is_some_and(|it| it.starts_with('/')))
}

pub(super) fn router() -> Router<Arc<Service>> {
    let mut routes = Router::new()
        .route("/scrape", post(scrape))
        .route("/map", post(map))
        .route("/crawl", post(start_crawl))
        .route("/crawl/active", get(list_crawls))
        .route("/batch/scrape", post(start_batch));
    for path in JOB_PATHS {
        routes = routes
            .route(&format!("{path}/{{id}}"), get(show_job).delete(cancel_job))
            .route(&format!("{path}/{{id}}/errors"), get(list_errors));
    }
    VERSIONS.iter().fold(Router::new(), |all, version| all.nest(version, routes.clone()))
}

/// The address of the route, as the client reaches it.
struct RouteUrl {
    url: String,
    is_v1: bool,
}

impl<S: Sync> FromRequestParts<S> for RouteUrl {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> ApiResult<Self> {
        let text = |name| parts.headers.get(name).and_then(|value| value.to_str().ok());
        let scheme = if text("x-forwarded-proto") == Some("https") { "https" } else { "http" };
        let host = text(header::HOST.as_str()).unwrap_or("localhost");
        let path = parts.extensions.get::<OriginalUri>().map_or("", |uri| uri.path());
        Ok(Self { url: format!("{scheme}://{host}{path}"), is_v1: path.starts_with(VERSIONS[0]) })
    }
}

/// An id that cannot be read is that of no job.
struct JobId(String);

impl<S: Send + Sync> FromRequestParts<S> for JobId {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> ApiResult<Self> {
        Ok(Self(
            Path::from_request_parts(parts, state).await.map(|Path(id)| id).unwrap_or_default(),
        ))
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["url"]))]
pub(super) struct ScrapeRequest {
    url: String,
    #[serde(flatten)]
    options: ScrapeOptions,
}

async fn scrape(State(service): ServiceState, body: JsonBytes) -> ApiResult<Json<Scraped>> {
    let ScrapeRequest { url: typed, mut options } = read(body.parse()?)?;
    // Nothing of a single page is stored.
    options.others.remove("zeroDataRetention");
    let url = parse_address(&typed)?.url;
    let (deadline, mut page) = (options.deadline(), service.scraper.page_options([&url]));
    let layout = options.apply(&mut page)?;
    let data = match service.scraper.scrape(&typed, page, deadline).await? {
        Ok(page) => Document::new(url.as_str(), page.into(), layout),
        Err(error) if error.code == Code::HttpStatus => {
            Document::of_error_status(url.as_str(), error, layout)
        }
        Err(error) => return Err(ApiError::of_page(error)),
    };
    Ok(Json(Scraped { success: true, data }))
}

async fn map(
    State(service): ServiceState,
    route: RouteUrl,
    body: JsonBytes,
) -> ApiResult<Json<Mapped>> {
    let request: MapRequest = read(body.parse()?)?;
    let work = Work::Crawl(request.url.clone(), request.options(&service.scraper)?.into());
    let (job, mut events) = Job::new(CancellationToken::new());
    let collecting = async {
        let mut urls = Vec::new();
        while let Some(event) = events.recv().await {
            let event = JobEvent::parse(&event);
            event.job_error().map_or(Ok(()), Err)?;
            urls.extend(
                Some(event.url).filter(|url| !url.is_empty() && event.success != Some(false)),
            );
        }
        Ok(urls)
    };
    let listing =
        async { tokio::try_join!(work.run(service.scraper.access.clone(), job), collecting) };
    let deadline = request.timeout.map(|ms| Duration::from_millis(ms.get().into()));
    let start = parse_address(&request.url)?.url;
    let listed = service.scraper.in_turn(&start, deadline, listing).await?;
    let ((), mut urls) = listed.map_err(ApiError::of_page)?;
    keep_matches(&mut urls, &request.search);
    let link = |url| if route.is_v1 { MappedLink::V1(url) } else { MappedLink::V2 { url } };
    let links = urls.into_iter().take(request.limit() as usize).map(link).collect();
    Ok(Json(Mapped { success: true, links }))
}

fn keep_matches(urls: &mut Vec<String>, search: &str) {
    const MAX_WORDS: usize = 32;
    let search = search.to_lowercase();
    let words: Vec<_> = search.split_whitespace().take(MAX_WORDS).collect();
    let score = |url: &String| {
        let text = percent_encoding::percent_decode_str(url).decode_utf8_lossy().to_lowercase();
        words.iter().filter(|word| text.contains(**word)).count()
    };
    if !words.is_empty() {
        urls.retain(|url| score(url) > 0);
        urls.sort_by_cached_key(|url| Reverse(score(url)));
    }
}

async fn start_crawl(
    State(service): ServiceState,
    route: RouteUrl,
    body: JsonBytes,
) -> ApiResult<Json<JobStarted>> {
    let mut request: CrawlRequest = read(body.parse()?)?;
    let (url, webhook) = (request.url.clone(), request.webhook.take());
    let (options, layout) = request.into_options(&service.scraper)?;
    start(service, route, Work::Crawl(url, options.into()), layout, webhook).await
}

async fn start_batch(
    State(service): ServiceState,
    route: RouteUrl,
    body: JsonBytes,
) -> ApiResult<Json<JobStarted>> {
    let mut request: BatchRequest = read(body.parse()?)?;
    let invalid = request.take_invalid()?;
    if let (Some(first), false) =
        (invalid.first(), request.ignore_invalid_urls.unwrap_or(!route.is_v1))
    {
        parse_address(first)?;
    }
    let (urls, webhook) = (request.urls.clone(), request.webhook.take());
    let (options, layout) = request.into_options(&service.scraper)?;
    let Json(started) =
        start(service, route, Work::Batch(urls, options.into()), layout, webhook).await?;
    Ok(Json(JobStarted { invalid_urls: Some(invalid), ..started }))
}

async fn start(
    service: Arc<Service>,
    route: RouteUrl,
    work: Work,
    layout: Layout,
    webhook: Option<WebhookRequest>,
) -> ApiResult<Json<JobStarted>> {
    let notifier = webhook.map(|webhook| Notifier::new(webhook, &service.webhooks)).transpose()?;
    let id = Runner::start(service, work, layout, notifier).await?;
    Ok(Json(JobStarted {
        success: true,
        url: format!("{}/{id}", route.url),
        id,
        invalid_urls: None,
    }))
}

#[derive(Deserialize)]
struct Paging {
    #[serde(default)]
    skip: u32,
    limit: Option<NonZeroU32>,
}

async fn show_job(
    State(service): ServiceState,
    JobId(id): JobId,
    route: RouteUrl,
    paging: Result<Query<Paging>, QueryRejection>,
) -> ApiResult<Json<JobProgress>> {
    let Query(Paging { skip, limit }) =
        paging.map_err(|_| ApiError::invalid("skip or limit", "expected a whole number"))?;
    let most = limit.map_or(u32::MAX, NonZeroU32::get);
    let find = move |store: &mut JobStore| Ok((store.job(&id)?, store.documents(&id, skip, most)?));
    let (job, data) = service.runner.store.with(find).await?;
    let StoredJob { status, error, total, completed, expires_at } = job;
    let read = skip.saturating_add(data.len() as u32);
    let limit = limit.map(|limit| format!("&limit={limit}")).unwrap_or_default();
    Ok(Json(JobProgress {
        success: true,
        status,
        completed,
        total: total.max(completed),
        credits_used: 0,
        expires_at,
        next: (read < completed).then(|| format!("{}?skip={read}{limit}", route.url)),
        error,
        data,
    }))
}

async fn list_errors(State(service): ServiceState, JobId(id): JobId) -> ApiResult<Json<JobErrors>> {
    let find = move |store: &mut JobStore| store.job(&id).and_then(|_| store.failures(&id));
    let failures = service.runner.store.with(find).await?.into_iter();
    let (blocked, errors): (Vec<PageError>, _) =
        failures.partition(|it| it.code == Code::RobotsDisallowed);
    Ok(Json(JobErrors { errors, robots_blocked: blocked.into_iter().map(|it| it.url).collect() }))
}

async fn cancel_job(
    State(service): ServiceState,
    JobId(id): JobId,
) -> ApiResult<Json<JobCancelled>> {
    service.runner.cancel(&id).await?;
    match service.runner.store.with(move |store| store.job(&id)).await?.status {
        status @ JobStatus::Cancelled => Ok(Json(JobCancelled { success: true, status })),
        _ => Err(ApiError::new(StatusCode::CONFLICT, "ENDED", "The job has already ended.")),
    }
}

async fn list_crawls(State(service): ServiceState) -> ApiResult<Json<ActiveCrawls>> {
    let running = service.runner.store.with(|store| store.sweep().and_then(|()| store.running()));
    let crawls = running.await?.into_iter().filter(|(_, kind, _)| *kind == JobKind::Crawl);
    let crawls = crawls.map(|(id, _, url)| ActiveCrawl { id, team_id: "local", url }).collect();
    Ok(Json(ActiveCrawls { success: true, crawls }))
}

//! A browser's saved session: Playwright's storage state, or a Netscape `cookies.txt`.

use std::{fs::File, io::Read};

use reqwest::{
    cookie::{CookieStore, Jar},
    header::{COOKIE, HeaderMap, HeaderValue},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

use super::credentials::is_for_one_site;
use crate::base::{Result, options::invalid};

const MAX_FILE_BYTES: u64 = 16 << 20;
const HTTP_ONLY: &str = "#HttpOnly_";

/// The option: a file's path, or the object that Playwright's `storageState()` returns.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum StorageSource {
    Path(String),
    State(Map<String, Value>),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct StorageState {
    cookies: Vec<Cookie>,
    origins: Vec<OriginStorage>,
    #[serde(skip)]
    jar: Jar,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cookie {
    name: String,
    value: String,
    /// With a leading dot if it is for subdomains too.
    domain: String,
    #[serde(default = "root_path")]
    path: String,
    /// Unix time. A session cookie has none above 0.
    #[serde(default, alias = "expirationDate", skip_serializing)]
    expires: Option<f64>,
    #[serde(default)]
    http_only: bool,
    #[serde(default)]
    secure: bool,
}

fn root_path() -> String {
    "/".into()
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct OriginStorage {
    origin: Url,
    #[serde(default)]
    local_storage: Vec<StorageItem>,
}

#[derive(Serialize, Deserialize)]
struct StorageItem {
    name: String,
    value: String,
}

/// What the scripts of one origin may read.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TabStorage<'a> {
    cookies: Vec<&'a Cookie>,
    local_storage: Vec<&'a StorageItem>,
}

impl StorageState {
    /// The messages never quote the file, all of which is secret.
    pub fn load(source: &StorageSource) -> Result<Self> {
        let state = match source {
            StorageSource::Path(path) => read(path).and_then(|text| Self::parse(&text)),
            StorageSource::State(state) => Self::from_json(state.clone().into()),
        };
        let mut state = state.map_err(|problem| invalid("storageState", problem))?;
        let now = jiff::Timestamp::now().as_second() as f64;
        state.cookies.retain(|cookie| cookie.expires.is_none_or(|at| at <= 0.0 || at > now));
        for (line, url) in state.cookies.iter().filter_map(Cookie::as_set) {
            state.jar.add_cookie_str(&line, &url);
        }
        Ok(state)
    }

    fn parse(text: &str) -> Result<Self, String> {
        if text.trim_start().starts_with(['{', '[']) {
            let unreadable = |cause: serde_json::Error| {
                format!("the file is not valid JSON, at line {}", cause.line())
            };
            return Self::from_json(serde_json::from_str(text).map_err(unreadable)?);
        }
        if text.trim().is_empty() {
            return Err("the file is empty".into());
        }
        let is_comment = |line: &str| line.starts_with('#') && !line.starts_with(HTTP_ONLY);
        let lines = text.lines().map(str::trim_start).zip(1..);
        let cookies = lines.filter(|(line, _)| !line.is_empty() && !is_comment(line)).map(
            |(line, number)| {
                Cookie::from_line(line).ok_or_else(|| {
                    format!(
                        "line {number} is not a cookie of a cookies.txt, with seven fields between \
                         tabs, and the file is not Playwright's JSON"
                    )
                })
            },
        );
        Ok(Self { cookies: cookies.collect::<Result<_, _>>()?, ..Self::default() })
    }

    /// Browser extensions export a bare list of cookies.
    fn from_json(json: Value) -> Result<Self, String> {
        let json = if json.is_array() { serde_json::json!({ "cookies": json }) } else { json };
        if json.get("cookies").or(json.get("origins")).is_none() {
            return Err("expected \"cookies\" or \"origins\", as Playwright saves them".into());
        }
        serde_path_to_error::deserialize(json)
            .map_err(|cause| format!("{} is not as Playwright saves it", cause.path()))
    }

    pub fn cookies_for(&self, url: &Url) -> Option<HeaderValue> {
        let mut cookies = self.jar.cookies(url)?;
        cookies.set_sensitive(true);
        Some(cookies)
    }

    pub fn for_tab(&self, url: &Url) -> TabStorage<'_> {
        let host = url.host_str().unwrap_or_default();
        let is_readable = |cookie: &&Cookie| !cookie.http_only && cookie.is_for(host);
        let origins = self.origins.iter().filter(|saved| saved.origin.origin() == url.origin());
        TabStorage {
            cookies: self.cookies.iter().filter(is_readable).collect(),
            local_storage: origins.flat_map(|saved| &saved.local_storage).collect(),
        }
    }

    /// Takes the saved cookies out of a tab's request, so that the fetcher alone decides who gets them.
    pub fn remove_from(&self, headers: &mut HeaderMap) {
        let Some(sent) = headers.remove(COOKIE) else { return };
        let is_saved = |pair: &&str| {
            let (name, value) = pair.split_once('=').unwrap_or_default();
            self.cookies.iter().any(|cookie| cookie.name == name && cookie.value == value)
        };
        let sent = String::from_utf8_lossy(sent.as_bytes());
        let kept: Vec<_> = sent.split("; ").filter(|pair| !is_saved(pair)).collect();
        if let (false, Ok(kept)) = (kept.is_empty(), kept.join("; ").try_into()) {
            headers.insert(COOKIE, kept);
        }
    }

    /// Says who the user is to this host, in a form that a later export of the same session repeats.
    pub fn identity(&self, url: &Url) -> Vec<(&str, &str)> {
        let own = self.cookies.iter().filter(|it| it.is_for(url.host_str().unwrap_or_default()));
        let mut pairs: Vec<_> = own.map(|cookie| (&*cookie.name, &*cookie.value)).collect();
        pairs.extend(self.for_tab(url).local_storage.iter().map(|it| (&*it.name, &*it.value)));
        pairs.sort_unstable();
        pairs
    }
}

impl Cookie {
    fn from_line(line: &str) -> Option<Self> {
        let bare = line.strip_prefix(HTTP_ONLY);
        let fields: Vec<_> = bare.unwrap_or(line).splitn(7, '\t').collect();
        // An editor may trim the tab before an empty value.
        let [domain, subdomains, path, secure, expires, name, value @ ..] = &fields[..] else {
            return None;
        };
        let is_true = |field: &str| field.eq_ignore_ascii_case("true");
        let dot = if is_true(subdomains) { "." } else { "" };
        Some(Self {
            name: name.trim().into(),
            value: value.concat().trim().into(),
            domain: format!("{dot}{}", domain.trim_start_matches('.')),
            path: path.to_string(),
            expires: if expires.is_empty() { None } else { Some(expires.parse().ok()?) },
            http_only: bare.is_some(),
            secure: is_true(secure),
        })
    }

    fn is_for(&self, host: &str) -> bool {
        let domain = self.domain.to_ascii_lowercase();
        match domain.strip_prefix('.') {
            Some(parent) => host == parent || host.ends_with(&domain),
            None => host == domain,
        }
    }

    /// The `Set-Cookie` that would have made it, and its sender. `None` if no site could have.
    fn as_set(&self) -> Option<(String, Url)> {
        let Self { name, value, domain, path, secure, .. } = self;
        let url = Url::parse(&format!("https://{}/", domain.trim_start_matches('.'))).ok()?;
        let mut line = format!("{name}={value}; Path={path}");
        if let Some(host) = url.domain().filter(|_| domain.starts_with('.')) {
            line += &format!("; Domain={host}");
        }
        if *secure {
            line += "; Secure";
        }
        let header = HeaderValue::from_bytes(line.as_bytes()).ok()?;
        is_for_one_site(&header, &url).then_some((line, url))
    }
}

fn read(path: &str) -> Result<String, String> {
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    // The state itself may have been given in place of its path.
    let name = if path.contains(['{', '=', '\t']) { "the file" } else { path };
    match read {
        Ok(length) if length as u64 > MAX_FILE_BYTES => {
            Err(format!("{name} is larger than {MAX_FILE_BYTES} bytes"))
        }
        Ok(_) => Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n")),
        Err(cause) => Err(format!("cannot read {name}: {cause}")),
    }
}

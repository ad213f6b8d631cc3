//! From a request to its answer.

use std::net::IpAddr;
use std::sync::Arc;

use hyper::header::{ALLOW, CONTENT_TYPE, HeaderValue, WWW_AUTHENTICATE};
use hyper::http::request::Parts;
use hyper::{Method, Response, StatusCode};
use terrane_server::Backlog;
use terrane_server::report::Report;

use super::{Site, access, dashboard, health, metrics};
use crate::guard::Verdict;

const TEXT: &str = "text/plain; charset=utf-8";
const JSON: &str = "application/json";
const SCRIPT: &str = "text/javascript; charset=utf-8";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

const PAGE: &str = include_str!("../../page/index.html");
/// They are the same in every copy of the program, so they need no token.
const ASSETS: [(&str, &str, &str); 8] = [
    ("/page/icon.svg", "image/svg+xml", include_str!("../../page/icon.svg")),
    ("/page/style.css", "text/css; charset=utf-8", include_str!("../../page/style.css")),
    ("/page/main.js", SCRIPT, include_str!("../../page/main.js")),
    ("/page/map.js", SCRIPT, include_str!("../../page/map.js")),
    ("/page/charts.js", SCRIPT, include_str!("../../page/charts.js")),
    ("/page/panels.js", SCRIPT, include_str!("../../page/panels.js")),
    ("/page/troubles.js", SCRIPT, include_str!("../../page/troubles.js")),
    ("/page/drawing.js", SCRIPT, include_str!("../../page/drawing.js")),
];

/// With trusted types required and no policy allowed, the browser refuses to parse a string as HTML.
const ALWAYS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'; trusted-types 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cache-control", "no-store"),
];

pub(super) async fn answer(site: &Arc<Site>, address: IpAddr, request: &Parts) -> Response<String> {
    let (status, kind, body) = route(site, address, request).await;
    let mut response = Response::new(body);
    *response.status_mut() = status;
    let headers = response.headers_mut();
    for (name, value) in ALWAYS {
        headers.insert(name, HeaderValue::from_static(value));
    }
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    match status {
        StatusCode::UNAUTHORIZED => {
            headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))
        }
        StatusCode::METHOD_NOT_ALLOWED => {
            headers.insert(ALLOW, HeaderValue::from_static("GET, HEAD"))
        }
        _ => None,
    };
    response
}

async fn route(
    site: &Arc<Site>,
    address: IpAddr,
    request: &Parts,
) -> (StatusCode, &'static str, String) {
    let say = |status, text: &str| (status, TEXT, format!("{text}\n"));
    let (path, token) = (request.uri.path(), site.settings.token.as_ref());
    if ![Method::GET, Method::HEAD].contains(&request.method) {
        return say(StatusCode::METHOD_NOT_ALLOWED, "Everything here is read-only");
    }
    if path == "/healthz" {
        return match health::problem(site.server.game()) {
            Some(problem) => say(StatusCode::SERVICE_UNAVAILABLE, problem),
            None => say(StatusCode::OK, health::all_clear(Backlog::of(site.server.engine()))),
        };
    }
    if token.is_none() && !access::is_addressed_locally(&request.headers) {
        let advice = "Use localhost or an IP address, or set admin.token to use another name";
        return say(StatusCode::FORBIDDEN, advice);
    }
    if let Some(&(_, kind, body)) = ASSETS.iter().find(|asset| asset.0 == path) {
        return (StatusCode::OK, kind, body.into());
    }
    // A request with no token is no guess.
    let guess = token.zip(access::bearer(&request.headers));
    let is_allowed = match guess.map(|(token, guess)| token.judge(address, guess)) {
        None => token.is_none(),
        Some(Verdict::Throttled) => {
            let advice = "This address has sent too many wrong tokens; wait ten seconds";
            return say(StatusCode::TOO_MANY_REQUESTS, advice);
        }
        Some(verdict) => verdict == Verdict::Right,
    };
    let (kind, job): (_, fn(&Site) -> String) = match path {
        // The page holds no data, and asks for the token.
        "/" => {
            let status = if is_allowed { StatusCode::OK } else { StatusCode::UNAUTHORIZED };
            return (status, "text/html; charset=utf-8", PAGE.into());
        }
        _ if !is_allowed => {
            let advice = "Send admin.token in the header \"Authorization: Bearer TOKEN\"";
            return say(StatusCode::UNAUTHORIZED, advice);
        }
        "/metrics" => (OPEN_METRICS, |site| metrics::scrape(&site.server, site.started.elapsed())),
        "/api/regions" => (JSON, |site| Report::of(site.server.engine()).to_json() + "\n"),
        "/page/state" => (JSON, dashboard::state),
        _ => return say(StatusCode::NOT_FOUND, "Try /, /metrics, /healthz or /api/regions"),
    };
    match site.work(job).await {
        Some(body) => (StatusCode::OK, kind, body),
        None => say(StatusCode::INTERNAL_SERVER_ERROR, "The report failed; see the log"),
    }
}

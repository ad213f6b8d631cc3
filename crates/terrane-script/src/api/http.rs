//! Requests from async tasks, to the hosts that the operator allows.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use mlua::{Error, Result};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use terrane_plugins::{RefusalKind, ScopeKind};
use ureq::Agent;
use ureq::http::{self, Uri};
use ureq::tls::TlsConfig;

use super::convert::Shaped;
use super::object::{Answer, Object, with};
use super::refusal::invalid;

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_ANSWER_BYTES: u64 = 1 << 20;

/// A redirect or a proxy could lead to a host that is not allowed.
static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    #[allow(deprecated, reason = "it lacks post-quantum key exchange, but builds in seconds")]
    let provider = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider.into());
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .timeout_global(Some(TIMEOUT))
        .max_redirects(0)
        .proxy(None);
    config.http_status_as_error(false).user_agent("Terrane").build().into()
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    url: String,
    method: Option<String>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    body: Option<String>,
    json: Option<Json>,
}

pub(super) fn install(ctx: &Object<'_>) -> Result<()> {
    ctx.function("http", |lua, Shaped(request): Shaped<Request>| {
        let url: Uri = request.url.parse().map_err(|error| Error::runtime(format!("that is no URL: {error}")))?;
        with(lua, |scope| {
            if scope.kind() != ScopeKind::Async {
                let advice = r#"a tick cannot wait for a request; use ctx:schedule(name, args, { on = "async" })"#;
                Err(RefusalKind::NotOwned.because(advice))
            } else if scope.is_atomic() {
                Err(invalid("a request cannot be undone; make it outside ctx:atomic"))
            } else {
                scope.use_capability(terrane_plugins::Capability::Http)?;
                check(&url, &scope.plugins().http_hosts).map_err(invalid)
            }
        })?;
        let request = build(url, request).map_err(Error::runtime)?;
        Ok(send(request).map_or_else(|error| (None, Some(error.to_string())), |answer| (Some(answer), None)))
    })
}

/// A host with no port is allowed on the usual ones only. The error does not repeat the whole URL,
/// whose path may be a secret.
fn check(url: &Uri, allowed: &[String]) -> std::result::Result<(), String> {
    let (Some(usual_port), Some(authority)) =
        (url.scheme_str().and_then(usual_port), url.authority())
    else {
        return Err("a URL must start with http:// or https://".into());
    };
    let (host, port) = (authority.host(), authority.port_u16().unwrap_or(usual_port));
    let exact = format!("{host}:{port}");
    let is_listed = |entry: &String| {
        entry.eq_ignore_ascii_case(&exact)
            || (entry.eq_ignore_ascii_case(host) && port == usual_port)
    };
    let name = if port == usual_port { host } else { &exact };
    allowed
        .iter()
        .any(is_listed)
        .then_some(())
        .ok_or_else(|| format!("{name} is not in the setting plugins.http_hosts"))
}

fn usual_port(scheme: &str) -> Option<u16> {
    [("http", 80), ("https", 443)].into_iter().find(|it| it.0 == scheme).map(|it| it.1)
}

fn build(
    url: Uri,
    Request { method, headers, body, json, .. }: Request,
) -> std::result::Result<http::Request<Option<String>>, String> {
    if headers.keys().any(|name| name.eq_ignore_ascii_case("host")) {
        return Err("the Host header comes from the URL".into());
    } else if body.is_some() && json.is_some() {
        return Err("give a body or json, not both".into());
    }
    let mut builder = http::Request::builder().uri(url);
    if json.is_some() && !headers.keys().any(|name| name.eq_ignore_ascii_case("content-type")) {
        builder = builder.header("content-type", "application/json");
    }
    let body = body.or(json.map(|json| json.to_string()));
    let method = method
        .map_or(if body.is_some() { "POST" } else { "GET" }.into(), |it| it.to_ascii_uppercase());
    let builder = headers
        .into_iter()
        .fold(builder.method(&*method), |builder, (name, value)| builder.header(name, value));
    builder.body(body).map_err(|error| error.to_string())
}

fn send(request: http::Request<Option<String>>) -> std::result::Result<Answer, ureq::Error> {
    let mut response = match request.into_parts() {
        (head, Some(body)) => AGENT.run(http::Request::from_parts(head, body))?,
        (head, None) => AGENT.run(http::Request::from_parts(head, ()))?,
    };
    let body = response.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_vec()?;
    let headers = response
        .headers()
        .iter()
        .map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes())));
    Ok(Answer(json!({
        "status": response.status().as_u16(),
        "headers": headers.collect::<Json>(),
        "body": String::from_utf8_lossy(&body),
        "json": serde_json::from_slice::<Json>(&body).ok(),
    })))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_listed_hosts_and_ports_are_allowed() {
        let allowed = ["shop.example".to_owned(), "127.0.0.1:81".to_owned()];
        let is_allowed = |url: &str| check(&url.parse().unwrap(), &allowed).is_ok();
        for url in ["https://shop.example/a?b", "http://SHOP.example:80", "http://127.0.0.1:81/"] {
            assert!(is_allowed(url), "{url}");
        }
        for url in [
            "http://shop.example:81/",
            "http://127.0.0.1/",
            "https://shop.example.other.example/",
            "https://shop.example@other.example/",
            "ftp://shop.example/",
            "/shop.example",
        ] {
            assert!(!is_allowed(url), "{url}");
        }
    }
}

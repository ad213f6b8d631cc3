//! The account service's two calls.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use terrane_access::{Account, Lookup};
use terrane_data::Uuid;
use terrane_protocol::Property;
use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use ureq::Agent;
use ureq::tls::TlsConfig;

use super::{Identity, check_name};

/// Each call has a thread while it lasts.
const MAX_CALLS: usize = 32;
const LONGEST_CALL: Duration = Duration::from_secs(10);
const MAX_ANSWER_BYTES: u64 = 32 << 10;

/// A client of the account service.
pub struct AccountService {
    session_url: String,
    profile_url: String,
    agent: Agent,
    calls: Arc<Semaphore>,
    runtime: Handle,
}

#[derive(Deserialize)]
struct Profile {
    id: Uuid,
    name: String,
    #[serde(default)]
    properties: Vec<ProfileProperty>,
}

#[derive(Deserialize)]
struct ProfileProperty {
    name: String,
    value: String,
    signature: Option<String>,
}

impl AccountService {
    /// A call may take a third of `login_timeout`, and at most ten seconds. Call this inside a
    /// tokio runtime.
    pub fn new(session_url: &str, profile_url: &str, login_timeout: Duration) -> Arc<Self> {
        #[allow(deprecated, reason = "it lacks post-quantum key exchange, but builds in seconds")]
        let provider = rustls::crypto::ring::default_provider();
        let config = Agent::config_builder()
            .tls_config(
                TlsConfig::builder().unversioned_rustls_crypto_provider(provider.into()).build(),
            )
            .timeout_global(Some(LONGEST_CALL.min(login_timeout / 3)))
            .max_idle_connections(MAX_CALLS)
            .max_idle_connections_per_host(MAX_CALLS)
            .max_redirects(0)
            .proxy(None);
        Arc::new(Self {
            session_url: session_url.to_owned(),
            profile_url: profile_url.to_owned(),
            agent: config.http_status_as_error(false).user_agent("Terrane").build().into(),
            calls: Arc::new(Semaphore::new(MAX_CALLS)),
            runtime: Handle::current(),
        })
    }

    /// For commands that name a player who has not been here.
    pub fn lookup(self: Arc<Self>) -> Lookup {
        Arc::new(move |name| {
            let (service, name) = (self.clone(), name.to_owned());
            Box::pin(async move {
                if check_name(&name).is_err() {
                    return Ok(None);
                }
                let url = format!("{}/minecraft/profile/lookup/name/{name}", service.profile_url);
                let profile = service.ask(url, name, &[204, 404]).await?;
                Ok(profile.map(|Profile { id, name, .. }| Account { uuid: id, name }))
            })
        })
    }

    /// `None` unless the owner of `name` has told the service that it is joining `server_id`.
    pub(super) async fn has_joined(
        &self,
        name: &str,
        server_id: &str,
    ) -> Result<Option<Identity>, String> {
        let base = &self.session_url;
        let url =
            format!("{base}/session/minecraft/hasJoined?username={name}&serverId={server_id}");
        let profile = self.ask(url, name.to_owned(), &[204]).await?;
        Ok(profile.map(|Profile { id, name, properties }| {
            let convert =
                |ProfileProperty { name, value, signature }| Property { name, value, signature };
            Identity {
                properties: properties.into_iter().map(convert).collect(),
                ..Identity::new(id, name)
            }
        }))
    }

    /// Runs `work` where it may block, as one of the bounded number of calls.
    pub(super) async fn off_thread<R: Send + 'static>(
        &self,
        work: impl FnOnce() -> R + Send + 'static,
    ) -> Result<R, String> {
        let permit = self.calls.clone().acquire_owned().await;
        let done = self.runtime.spawn_blocking(move || (work(), drop(permit)).0);
        done.await.map_err(|error| error.to_string())
    }

    /// The statuses in `nobody` mean that there is no such player.
    async fn ask(
        &self,
        url: String,
        name: String,
        nobody: &'static [u16],
    ) -> Result<Option<Profile>, String> {
        let agent = self.agent.clone();
        let ask = move || {
            let mut response = agent.get(url).call().map_err(|error| error.to_string())?;
            match response.status().as_u16() {
                200 => {}
                status if nobody.contains(&status) => return Ok(None),
                status => return Err(format!("it answered with status {status}")),
            }
            let body = response.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_vec();
            let profile: Profile =
                serde_json::from_slice(&body.map_err(|error| error.to_string())?)
                    .map_err(|error| format!("its answer is no profile: {error}"))?;
            let is_asked_for = profile.name.eq_ignore_ascii_case(&name);
            is_asked_for.then_some(Some(profile)).ok_or("it answered about another player".into())
        };
        self.off_thread(ask).await?
    }
}

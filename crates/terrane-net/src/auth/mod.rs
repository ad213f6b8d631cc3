//! Finding out who a client is. Whatever goes wrong, the client is refused.

mod accounts;
mod online;
mod velocity;

use std::net::IpAddr;
use std::sync::Arc;

use terrane_data::{Uuid, offline_uuid};
use terrane_protocol::Property;

pub use self::accounts::AccountService;
pub use self::online::ServerKey;
use crate::ending::Ending;
use crate::wire::Wire;

/// Who vouches for a player's name.
pub enum Auth {
    /// Nobody.
    Offline,
    /// The account service. Connections are encrypted.
    Online(Arc<AccountService>, Arc<ServerKey>),
    /// A proxy that has this secret.
    Velocity(Vec<u8>),
}

pub(crate) struct Identity {
    pub(crate) uuid: Uuid,
    pub(crate) name: String,
    pub(crate) properties: Vec<Property>,
    /// The player's own, if a proxy has given it.
    pub(crate) forwarded_address: Option<IpAddr>,
}

impl Auth {
    pub(crate) async fn identify(
        &self,
        wire: &mut Wire,
        claimed: &str,
    ) -> Result<Identity, Ending> {
        let identity = match self {
            Self::Offline => Identity::new(offline_uuid(claimed), check_name(claimed)?.into()),
            Self::Online(service, key) => {
                let identity = online::identify(service, key, wire, check_name(claimed)?).await;
                if identity.is_err() {
                    tracing::warn!(
                        "A login was not verified. For a local trial with bots or clients that \
                         have no account, start the server with --offline"
                    );
                }
                identity?
            }
            Self::Velocity(secret) => velocity::identify(secret, wire).await?,
        };
        let properties = &identity.properties;
        if properties.len() > Property::MAX_COUNT || !properties.iter().all(Property::fits) {
            return Err(Ending::Refused(
                "Your profile is too large for other players' clients".into(),
            ));
        }
        Ok(identity)
    }
}

impl Identity {
    fn new(uuid: Uuid, name: String) -> Self {
        Self { uuid, name, properties: Vec::new(), forwarded_address: None }
    }
}

/// Anything else could pass for a selector, a fake score holder, a line of the log or part of a URL.
fn check_name(name: &str) -> Result<&str, Ending> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let is_valid = (1..=16).contains(&name.len()) && name.bytes().all(is_plain);
    is_valid
        .then_some(name)
        .ok_or_else(|| Ending::Refused("A name has 1 to 16 of A-Z, a-z, 0-9 and _".into()))
}

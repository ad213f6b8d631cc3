//! What a client sends only for plugins.

use std::sync::Arc;

use crate::Uuid;

/// A client can send any of these unasked.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum ClientAnswer {
    ResourcePack {
        id: Uuid,
        status: PackStatus,
    },
    PluginMessage {
        channel: Arc<str>,
        data: Arc<[u8]>,
    },
    /// NBT that has not been read yet.
    Dialog(Box<[u8]>),
}

/// How far a client has got with a resource pack. The discriminant is its protocol id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum PackStatus {
    Loaded,
    Declined,
    FailedDownload,
    Accepted,
    Downloaded,
    InvalidUrl,
    FailedReload,
    Discarded,
}

impl PackStatus {
    /// In the order of their ids.
    pub const ALL: [Self; 8] = [
        Self::Loaded,
        Self::Declined,
        Self::FailedDownload,
        Self::Accepted,
        Self::Downloaded,
        Self::InvalidUrl,
        Self::FailedReload,
        Self::Discarded,
    ];

    /// What plugins call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Loaded => "loaded",
            Self::Declined => "declined",
            Self::FailedDownload => "failed_download",
            Self::Accepted => "accepted",
            Self::Downloaded => "downloaded",
            Self::InvalidUrl => "invalid_url",
            Self::FailedReload => "failed_reload",
            Self::Discarded => "discarded",
        }
    }
}

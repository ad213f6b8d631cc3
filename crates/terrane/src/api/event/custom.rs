//! What a plugin's own event carries.

use serde::Serialize;
use serde::de::DeserializeOwned;
use terrane_world::{Detail, Stored};

use super::Custom;
use crate::api::data::{decode, encode};
use crate::api::{Error, Result};

impl Custom {
    /// Its name, as `PLUGIN:EVENT`.
    pub fn name(&self) -> &str {
        self.0.event.name()
    }

    /// What it was emitted with, as earlier handlers have left it.
    pub fn data<T: DeserializeOwned>(&self) -> Result<T> {
        let misfit = |why| {
            Error::invalid(format!("the data of {} does not fit its type: {why}", self.name()))
        };
        decode(&detail!(&self.0.event.detail, Custom.data).data()).map_err(misfit)
    }

    /// Changes what later handlers and the emitting plugin get.
    pub fn set_data<T: Serialize + ?Sized>(&mut self, data: &T) -> Result {
        *detail!(&mut self.0.event.detail, Custom.data) =
            Stored::new(0, &encode(data)?).map_err(Error::refused)?;
        Ok(())
    }
}

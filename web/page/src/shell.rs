//! The page's way to the worker and to the user's disk.

use js_sys::{Array, Promise};
use leptos::prelude::{document, set_timeout};
use serde::de::DeserializeOwned;
use tapmend_messages::Request;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, DataTransfer, EventTarget, HtmlElement, Url};

#[wasm_bindgen]
extern "C" {
    /// The `shell` of `app.js`.
    #[derive(Clone)]
    pub type Shell;

    #[wasm_bindgen(method, js_name = ask)]
    fn ask_json(this: &Shell, request: &str) -> Promise;

    #[wasm_bindgen(method, js_name = askWithFiles)]
    fn ask_json_with_files(this: &Shell, files: Files, make_request: JsValue) -> Promise;

    #[wasm_bindgen(method)]
    pub fn restart(this: &Shell);

    #[wasm_bindgen(method, setter)]
    pub fn set_onprogress(this: &Shell, listener: JsValue);

    /// Files that the browser is still listing.
    pub type Files;

    #[wasm_bindgen(method)]
    pub fn dropped(this: &Shell, transfer: DataTransfer) -> Files;

    #[wasm_bindgen(method)]
    pub fn picked(this: &Shell, input: Option<EventTarget>) -> Files;

    #[wasm_bindgen(method)]
    pub fn pasted(this: &Shell, paths: Vec<String>, texts: Vec<String>) -> Files;

    #[wasm_bindgen(method)]
    pub fn example(this: &Shell) -> Files;
}

/// The worker's answer with its attachment, or a message for the user.
pub type Answer<T> = Result<(T, Option<Blob>), String>;

impl Shell {
    pub async fn ask<T: DeserializeOwned>(&self, request: &Request) -> Answer<T> {
        decode(self.ask_json(&encode(request))).await
    }

    /// `request` is given the files' paths once they are known.
    pub async fn ask_with_files<T: DeserializeOwned>(
        &self,
        files: Files,
        request: impl FnOnce(Vec<String>) -> Request + 'static,
    ) -> Answer<T> {
        decode(self.ask_json_with_files(files, Closure::once_into_js(|paths| encode(&request(paths))))).await
    }
}

fn encode(request: &Request) -> String {
    serde_json::to_string(request).expect("requests hold only text and numbers")
}

async fn decode<T: DeserializeOwned>(asked: Promise) -> Answer<T> {
    let answer: Array = JsFuture::from(asked).await.map_err(message)?.unchecked_into();
    let json = answer.get(0).as_string().unwrap_or_default();
    let value = serde_json::from_str(&json).map_err(|error| error.to_string())?;
    Ok((value, answer.get(1).dyn_into().ok()))
}

fn message(error: JsValue) -> String {
    error.as_string().unwrap_or_else(|| format!("{error:?}"))
}

pub fn text_blob(text: &str) -> Result<Blob, String> {
    Blob::new_with_str_sequence(&Array::of1(&text.into())).map_err(message)
}

/// Hands a file to the browser's downloads.
pub fn save(name: &str, content: &Blob) -> Result<(), String> {
    let url = Url::create_object_url_with_blob(content).map_err(message)?;
    let link: HtmlElement = document().create_element("a").map_err(message)?.unchecked_into();
    link.set_attribute("href", &url).and_then(|()| link.set_attribute("download", name)).map_err(message)?;
    link.click();
    // Nothing tells when the browser has read the blob.
    set_timeout(move || _ = Url::revoke_object_url(&url), std::time::Duration::from_secs(60));
    Ok(())
}

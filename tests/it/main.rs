//! Tests over the real binary, a file for each area.
#![allow(clippy::unwrap_used)]

mod action;
#[cfg(target_os = "linux")]
mod adopt;
mod changes;
#[cfg(target_os = "linux")]
mod confinement;
mod derailing;
mod directives;
mod docshtest;
mod exec;
#[cfg(target_os = "linux")]
mod fallbacks;
mod faults;
mod formats;
mod generated;
#[cfg(target_os = "linux")]
mod guard;
mod harness;
mod init;
#[cfg(target_os = "linux")]
mod isolation;
mod javascript;
mod layers;
mod lifecycle;
mod links;
#[cfg(target_os = "linux")]
mod machine;
mod manual;
mod matching;
mod mocks;
mod properties;
mod recording;
mod regions;
mod released;
mod reports;
mod sandbox;
mod secrets;
mod selection;
mod sessions;
mod settings;
mod shell;
mod suites;
mod terminal;
mod text_runner;
mod unread;
mod update;

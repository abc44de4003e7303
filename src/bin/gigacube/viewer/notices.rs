//! Messages that are shown over the picture.

use std::time::{Duration, Instant};

use gigacube::import::Plain;

const NEWS_TIME: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Notices {
    /// Stays until it is dismissed, or something loads.
    pub error: Option<String>,
    /// The same.
    pub warnings: Vec<String>,
    news: Option<(String, Instant)>,
}

impl Notices {
    /// Shows an error, and prints it to standard error.
    pub fn fail(&mut self, error: &anyhow::Error) {
        let text = format!("{error:#}");
        eprintln!("error: {}", text.lines().map(|line| Plain(line).to_string()).collect::<Vec<_>>().join("\n"));
        self.error = Some(text);
    }

    /// Shows a line for a moment.
    pub fn tell(&mut self, text: impl Into<String>) {
        self.news = Some((text.into(), Instant::now() + NEWS_TIME));
    }

    /// The line to show, and for how much longer.
    pub fn news(&self) -> Option<(&str, Duration)> {
        let (text, until) = self.news.as_ref()?;
        Some((text, until.checked_duration_since(Instant::now())?))
    }

    /// Takes away the error and the warnings, and says whether there were any.
    pub fn dismiss(&mut self) -> bool {
        self.error.take().is_some() | !std::mem::take(&mut self.warnings).is_empty()
    }
}

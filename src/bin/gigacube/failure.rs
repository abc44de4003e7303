//! Errors in the program's own words: the library says what is wrong, and this adds the option that mends it.

use gigacube::scene::SceneError;
use gigacube::session::SessionError;
#[cfg(feature = "viewer")]
use gigacube::viewer::ViewerError;

/// Options that are wrong whatever the input holds. The program exits with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WrongCall(pub String);

/// What to type to mend an error, and whether the call was wrong whatever the input holds.
struct Advice {
    help: String,
    is_wrong_call: bool,
}

fn for_session(error: &SessionError) -> Option<Advice> {
    let help = match error {
        SessionError::NeedsColor { layer: None } => "name one with --color-by".into(),
        SessionError::NeedsColor { layer: Some(layer) } => format!("first give --layer {layer}:color-by=NAME"),
        SessionError::EyeAtTarget(_) => "move --eye or --target".into(),
        _ => return None,
    };
    Some(Advice { help, is_wrong_call: matches!(error, SessionError::EyeAtTarget(_)) })
}

#[cfg(feature = "viewer")]
fn for_viewer(error: &ViewerError) -> Option<Advice> {
    let help = match error {
        ViewerError::Session(error) => return for_session(error),
        ViewerError::NoDisplay => "`gigacube render INPUT -o FILE.png` needs none",
        ViewerError::TooLarge { .. } => "give a smaller --size",
        _ => return None,
    };
    Some(Advice { help: help.into(), is_wrong_call: matches!(error, ViewerError::TooLarge { .. }) })
}

fn for_scene(error: &SceneError) -> Option<Advice> {
    matches!(error, SceneError::NeedsGrade).then(|| Advice { help: "name one with --of".into(), is_wrong_call: false })
}

/// The message for an error, and the exit status.
pub fn explain(error: &anyhow::Error) -> (String, u8) {
    let advice = error.downcast_ref().and_then(for_session).or_else(|| error.downcast_ref().and_then(for_scene));
    #[cfg(feature = "viewer")]
    let advice = advice.or_else(|| error.downcast_ref().and_then(for_viewer));
    let is_wrong_call = error.is::<WrongCall>() || advice.as_ref().is_some_and(|advice| advice.is_wrong_call);
    let help = advice.map(|advice| format!("\n  help: {}", advice.help)).unwrap_or_default();
    (format!("{error:#}{help}"), if is_wrong_call { 2 } else { 1 })
}

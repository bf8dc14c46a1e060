//! Profiles: what the probes have shown, saved for the next agent and handed to it.

mod entities;
mod facts;
mod files;
mod gather;
mod markdown;
mod merge;
mod saved;
mod skill;
mod visible;

use self::facts::Profile;
pub use self::files::{ProfileError, ProfileFolder};
pub use self::saved::SavedProfile;
use super::answer::{Answer, ObjectExt, ProbeError};
use super::preflight::Preflight;
use super::target::ProbeTarget;
use super::tool_set::ToolSet;
use crate::wire::Object;

/// What `inspect_target` says of the last profile.
pub struct EarlierProfile {
    pub members: Object,
    pub guide: String,
}

pub async fn finalize(target: &ProbeTarget, usage_summary: Option<&str>) -> Answer {
    // What was observed is worth keeping even if the server is gone by now.
    let _ = target.connect().await;
    let summary = usage_summary.map(|summary| target.pipeline.redactor.text(summary).into_owned());
    let new = gather::gather(target.name(), &*target.survey().await, summary);
    let (folder, has_observed) = (folder_of(target)?, new.calls.accepted > 0);
    let (paths, tools, preflight) = (paths(&folder), target.tools(), target.preflight());
    let saving = tokio::task::spawn_blocking(move || {
        folder.update(|old| {
            let profile = merge::merge(new, old.unwrap_or_default());
            let guide = visible_guide(profile.clone(), &tools, &preflight);
            (profile, guide)
        })
    });
    saving.await.map_err(|error| ProfileError::Io(error.to_string()))??;
    Ok(paths
        .and("target", target.name())
        .and("observed", has_observed)
        .and_some("note", (!has_observed).then_some(facts::NOTHING_OBSERVED)))
}

/// The profile that this scope has saved before, if there is one.
pub async fn earlier(target: &ProbeTarget) -> Option<EarlierProfile> {
    let folder = folder_of(target).ok().filter(ProfileFolder::has_profile)?;
    let (members, tools, preflight) = (paths(&folder), target.tools(), target.preflight());
    let reading = tokio::task::spawn_blocking(move || {
        Ok::<_, ProfileError>(SavedProfile::read(&folder)?.map(|SavedProfile { profile, guide }| {
            // The file's own text is handed on only if the rules hide nothing of the profile.
            let (whole, visible) = (skill::render(&profile), visible_guide(profile, &tools, &preflight));
            if whole == visible { guide } else { visible }
        }))
    });
    let redact = |text: &str| target.pipeline.redactor.text(text).into_owned();
    Some(match reading.await.ok()? {
        Ok(guide) => EarlierProfile { members, guide: redact(&guide?) },
        Err(error) => EarlierProfile {
            members: members.and("problem", redact(&error.to_string())),
            guide: String::new(),
        },
    })
}

fn visible_guide(mut profile: Profile, tools: &ToolSet, preflight: &Preflight) -> String {
    visible::retain_visible(&mut profile, tools, preflight);
    skill::render(&profile)
}

fn folder_of(target: &ProbeTarget) -> Result<ProfileFolder, ProfileError> {
    let scope = &target.state.scope;
    let name = scope.is_persistent().then_some(scope.name.as_str());
    // A profile quotes results and the agent's own summary, which another role may not see.
    let in_role = scope.role.as_ref().map(|role| format!("{}@{role}", name.unwrap_or_default()));
    ProfileFolder::of(&scope.target, in_role.as_deref().or(name))
}

fn paths(folder: &ProfileFolder) -> Object {
    let (profile, skill) = (folder.profile_path(), folder.skill_path());
    Object::default()
        .and("profile_path", profile.to_string_lossy())
        .and("skill_path", skill.to_string_lossy())
}

impl From<ProfileError> for ProbeError {
    fn from(error: ProfileError) -> Self {
        let (reason, next_step) = match error {
            ProfileError::Io(cause) => (
                format!("the profile could not be saved: {cause}"),
                "Tell the user to check readgate's state folder, then call finalize_profile again.",
            ),
            foreign => (foreign.to_string(), "Tell the user to upgrade readgate, or to move that file away."),
        };
        Self::new("profile_not_saved", reason, next_step)
    }
}

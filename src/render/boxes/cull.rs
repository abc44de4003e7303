//! Culling by the cluster, for many pages at once.

use super::phase::Phase;
use super::stage::Stage;
use crate::gpu::{Access, Commands, Result};
use crate::render::context::FrameContext;
use crate::shaders::boxes::clusters::GROUP_CLUSTERS;
use crate::shaders::boxes::{commands, cull_clusters, guess};
use crate::shaders::common::frame::FINEST_SPARE_LEVEL;

/// Marks the clusters that seem to be at the front, of those yet to be drawn. The second round needs the depth pyramid.
pub(super) fn guess_front(
    cmd: &mut Commands,
    frame: &FrameContext,
    stages: &[&Stage],
    second_round: bool,
) -> Result<()> {
    cmd.barrier(Access::COMPUTE | Access::PIXEL, Access::TRANSFER);
    cmd.fill(&frame.pyramid.spare_levels(), 0);
    cmd.barrier(Access::TRANSFER, Access::COMPUTE);
    let run = |cmd: &mut Commands, stage: &Stage, shader, groups| -> Result<()> {
        stage.bind(cmd, shader, guess::Variant { second_round }, Phase::Guessed)?.dispatch(groups);
        cmd.barrier(Access::COMPUTE, Access::COMPUTE);
        Ok(())
    };
    let tiles = frame.surface.size().map(|side| side.div_ceil(guess::FLATTEN_SIDE << (FINEST_SPARE_LEVEL + 1)));
    stages.iter().try_for_each(|stage| run(cmd, stage, &guess::CS_DRAW, [stage.groups, 1]))?;
    stages.iter().take(1).try_for_each(|stage| run(cmd, stage, &guess::CS_FLATTEN, tiles))?;
    stages.iter().try_for_each(|stage| run(cmd, stage, &guess::CS_KEEP, [stage.groups, 1]))
}

/// Fills each page's lists of clusters for its phase, and writes the dispatches that read their boxes.
pub(super) fn list_clusters(cmd: &mut Commands, stages: &[(&Stage, Phase)]) -> Result<()> {
    for &(stage, phase) in stages {
        let variant = cull_clusters::Variant { phase: phase.number(), sifts: stage.sift_set.is_some() };
        let groups = (stage.groups * GROUP_CLUSTERS).div_ceil(cull_clusters::THREADS);
        stage.bind(cmd, &cull_clusters::CS_MAIN, variant, phase)?.dispatch([groups, 1]);
    }
    cmd.barrier(Access::COMPUTE, Access::COMPUTE);
    for &(stage, phase) in stages {
        stage.bind_commands(cmd, &commands::CS_AFTER_CLUSTERS, phase)?.dispatch([1, 1]);
    }
    cmd.barrier(Access::COMPUTE, Access::COMPUTE | Access::INDIRECT);
    Ok(())
}

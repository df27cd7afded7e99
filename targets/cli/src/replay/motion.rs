//! From the file and the options to what is to be sent.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::args;
use crate::connection::Notes;
use crate::input::{self, Animation, Recording};
use crate::rig::Rig;
use crate::source::{Acting, Harbour, Performance, SampledAnimation, SampledClip, Source};
use crate::terminal::{Warnings, counted};

pub(super) struct Motion {
    pub(super) source: Box<dyn Source>,
    pub(super) has_transforms: bool,
    pub(super) rig: Option<Rig>,
    pub(super) notes: Notes,
    pub(super) entity_names: HashMap<u32, String>,
    /// Those that were read beside the one that was named.
    pub(super) other_files: Vec<PathBuf>,
}

impl Motion {
    pub(super) fn load(args: &args::Replay, warnings: &mut Warnings) -> Result<Self> {
        let Some(path) = &args.file else {
            ensure!(args.animation.is_none(), "--animation needs a glTF file");
            let rig = Rig::new(Harbour::joints(), args.layout.choice())?;
            let source = Box::new(Harbour::new(&rig, args.tick_rate.into()));
            return Ok(Self { rig: Some(rig), ..Self::of_transforms(source) });
        };
        Self::read(path, &input::read(path)?, args, warnings).with_context(|| input::label(path))
    }

    fn read(
        path: &Path,
        bytes: &[u8],
        args: &args::Replay,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let folder = (!input::is_standard_stream(path)).then(|| input::folder_of(path));
        let options =
            input::Options { decimal: args.decimal, animation: args.animation.as_deref(), folder };
        let (label, mut doubts) = (input::label(path), Vec::new());
        let recording = input::parse(bytes, &options, &mut doubts);
        warnings.add_all(doubts.iter().map(|doubt| format!("{label}: {doubt}")));
        let recording = recording?;
        if args.animation.is_some() && !matches!(recording, Recording::Animation(_)) {
            warnings.add("only a glTF file has animations, so --animation does nothing");
        }
        match recording {
            Recording::Trace(trace) => {
                if let Some(option) = args.layout.pose_option() {
                    warnings.add(format!("a trace has no poses, so {option} does nothing"));
                }
                let (first_tick, teleports) = (trace.first_tick(), trace.teleports);
                let notes = Notes { first_tick, teleports, ..Notes::default() };
                Ok(Self { notes, ..Self::of_transforms(Box::new(trace)) })
            }
            Recording::Clip(clip) => {
                let clip = SampledClip::new(clip, args.tick_rate.into())?;
                Self::of_character(Box::new(clip), args, warnings)
            }
            Recording::Animation(mut animation) => {
                let other_files = std::mem::take(&mut animation.files);
                Ok(Self { other_files, ..Self::of_animation(animation, args, warnings)? })
            }
        }
    }

    /// Nodes without a skin are a character too, if the options speak of a pose.
    fn of_animation(
        animation: Animation,
        args: &args::Replay,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let rate = args.tick_rate.into();
        if animation.skeleton.is_empty() && args.layout.pose_option().is_none() {
            let (source, entity_names) = SampledAnimation::entities(animation, rate)?;
            return Ok(Self { entity_names, ..Self::of_transforms(source) });
        }
        if let Some(first) = animation.bystanders().next() {
            let count = counted(animation.bystanders().count(), "moving node");
            let name = &first.name;
            warnings
                .add(format!("only one skin's joints are sent, and not {count} such as {name}"));
        }
        Self::of_character(SampledAnimation::skeleton(animation, rate)?, args, warnings)
    }

    fn of_character(
        acting: Box<dyn Acting>,
        args: &args::Replay,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        if args.results.world {
            warnings.add("a clip has no transforms, so --world does nothing");
        }
        let rig = Rig::new(acting.joints(), args.layout.choice())?;
        let source = Box::new(Performance::new(acting, &rig));
        Ok(Self { has_transforms: false, rig: Some(rig), ..Self::of_transforms(source) })
    }

    fn of_transforms(source: Box<dyn Source>) -> Self {
        Self {
            source,
            has_transforms: true,
            rig: None,
            notes: Notes::default(),
            entity_names: HashMap::new(),
            other_files: Vec::new(),
        }
    }
}

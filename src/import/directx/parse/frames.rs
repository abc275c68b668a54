//! The top level of a file, and its hierarchy of frames.

use std::collections::HashMap;

use super::tokens::{Child, Token, Tokens};
use super::{AnimationSet, File, Frame, animation, mesh};
use crate::import::limits::NODES;
use crate::import::limits::{CORNERS, DEPTH};
use crate::import::{Error, Progress};

/// A reference within a frame.
struct Link {
    frame: usize,
    name: String,
    offset: usize,
}

pub fn read<'a>(mut tokens: impl Tokens<'a>, progress: &Progress) -> Result<File, Error> {
    let mut file = File::default();
    let (mut open, mut links, mut other_names) = (Vec::<usize>::new(), Vec::new(), Vec::new());
    let (mut tick_rate, mut loose) = (None, AnimationSet::default());
    loop {
        let share = tokens.offset() as f32 / (tokens.offset() + tokens.bytes_left()) as f32;
        progress.report("Parsing", 0.1 + 0.3 * share)?;
        let frame = open.last().copied();
        let child = match tokens.token()? {
            Token::End if open.is_empty() => break,
            // Some exporters close one brace too many at the top level.
            Token::Close => {
                open.pop();
                continue;
            }
            first => tokens.child_from(first)?,
        };
        let (kind, name) = match child {
            Child::Object(kind, name) => (kind, name),
            Child::Reference(name) => {
                links.extend(frame.map(|frame| Link { frame, name, offset: tokens.offset() }));
                continue;
            }
        };
        if kind.is("Frame") {
            if open.len() == DEPTH {
                return Err(tokens.fault(too_deep()));
            }
            if file.frames.len() == NODES {
                return Err(tokens.fault(format!("there are more frames than the limit of {NODES}")));
            }
            open.push(file.frames.len());
            file.frames.push(Frame { name, parent: frame, matrix: None, meshes: Vec::new() });
        } else if let Some(frame) = frame.filter(|_| kind.is("FrameTransformMatrix")) {
            file.frames[frame].matrix = Some(tokens.floats()?);
            tokens.close()?;
        } else if kind.is("Mesh") {
            if let Some(frame) = frame {
                file.frames[frame].meshes.push(file.meshes.len());
            }
            file.meshes.push(mesh::mesh(&mut tokens, name)?);
        } else if kind.is("Material") {
            other_names.push(name.clone());
            file.materials.push(mesh::material(&mut tokens, name)?);
        } else if kind.is("AnimTicksPerSecond") {
            tick_rate = animation::tick_rate(&mut tokens)?.or(tick_rate);
            file.tick_rate = file.tick_rate.or(tick_rate);
        } else if kind.is("AnimationSet") {
            let set = animation::set(&mut tokens, name, tick_rate, progress)?;
            file.tick_rate = file.tick_rate.or(set.tick_rate);
            file.sets.push(set);
        } else if kind.is("Animation") {
            loose.animations.push(animation::animation(&mut tokens)?);
        } else {
            other_names.push(name);
            tokens.close()?;
        }
    }
    file.sets.extend((!loose.animations.is_empty()).then_some(loose));
    resolve(&mut file, &links, other_names, &tokens)?;
    Ok(file)
}

fn too_deep() -> String {
    format!("frames are nested deeper than the limit of {DEPTH}")
}

#[derive(Clone, Copy)]
enum Target {
    Mesh(usize),
    Frame(usize),
    Other,
}

/// Gives frames the meshes and frames that they refer to. A mesh outranks a frame of its name, which often holds it.
fn resolve<'a>(file: &mut File, links: &[Link], others: Vec<String>, tokens: &impl Tokens<'a>) -> Result<(), Error> {
    let mut targets: HashMap<String, Target> = others.into_iter().map(|name| (name, Target::Other)).collect();
    targets.extend(file.frames.iter().enumerate().rev().map(|(at, it)| (it.name.clone(), Target::Frame(at))));
    targets.extend(file.meshes.iter().enumerate().rev().map(|(at, it)| (it.name.clone(), Target::Mesh(at))));
    let mut corners = 0;
    for Link { frame, name, offset } in links.iter().filter(|link| !link.name.is_empty()) {
        let fault = |cause: String| Err(Error::new(cause).at(tokens.place(*offset)));
        match targets.get(name).copied() {
            None => return fault(format!("a frame refers to \"{name}\", which is not in the file")),
            Some(Target::Other) => {}
            Some(Target::Mesh(mesh)) => {
                corners += file.meshes[mesh].faces.corners.len();
                if corners > CORNERS {
                    return fault(format!("references place more than the limit of {CORNERS} corners"));
                }
                file.frames[*frame].meshes.push(mesh);
            }
            Some(Target::Frame(child)) => {
                for (depth, above) in std::iter::successors(Some(*frame), |&it| file.frames[it].parent).enumerate() {
                    if above == child {
                        return fault(format!("the frame \"{name}\" is placed inside itself"));
                    } else if depth == DEPTH {
                        return fault(too_deep());
                    }
                }
                match &mut file.frames[child].parent {
                    Some(_) => file.repeated_frames += 1,
                    parent => *parent = Some(*frame),
                }
            }
        }
    }
    Ok(())
}

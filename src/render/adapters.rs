//! Chooses among the graphics adapters of all back ends.

use std::cmp::Reverse;
use std::path::Path;

use wgpu::{AdapterInfo, Backend, Backends, DeviceType, PowerPreference};

use super::{Gpu, GpuError};

/// Their names, best first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Adapters(pub Vec<String>);

pub(crate) struct Connection {
    pub gpu: Gpu,
    pub surface: Option<wgpu::Surface<'static>>,
    /// Those that were seen.
    pub adapters: Adapters,
}

/// Part of an adapter's name, from the environment.
pub(crate) fn wanted_adapter() -> Option<String> {
    std::env::var("RIGSCOPE_ADAPTER").ok().filter(|name| !name.trim().is_empty())
}

impl Gpu {
    pub fn name(&self) -> String {
        name_of(&self.adapter.get_info())
    }
}

fn name_of(info: &AdapterInfo) -> String {
    format!("{} on {:?}", info.name, info.backend)
}

/// Higher is better. Any card beats software, even through GL.
fn rank(kind: DeviceType, backend: Backend, power: PowerPreference) -> impl Ord {
    let is_preferred =
        kind == if power == PowerPreference::LowPower { DeviceType::IntegratedGpu } else { DeviceType::DiscreteGpu };
    (kind != DeviceType::Cpu, backend != Backend::Gl, is_preferred, kind != DeviceType::VirtualGpu)
}

/// Starting GL is slow, so it is left alone on a Linux machine whose kernel shows no card.
fn may_have_a_card() -> bool {
    !cfg!(target_os = "linux") || ["/dev/dri", "/dev/nvidiactl", "/dev/dxg"].iter().any(|it| Path::new(it).exists())
}

impl Adapters {
    /// Tries them best first, until one works and can draw to the surface, if `surface` makes one. With `wanted`, only those
    /// are tried that have it in their names.
    pub fn connect(
        descriptor: impl Fn() -> wgpu::InstanceDescriptor,
        surface: impl Fn(&wgpu::Instance) -> Result<Option<wgpu::Surface<'static>>, wgpu::CreateSurfaceError>,
        wanted: Option<&str>,
    ) -> Result<Connection, GpuError> {
        let list = |backends: Backends| {
            let all = descriptor();
            let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends: all.backends & backends, ..all });
            let adapters = pollster::block_on(instance.enumerate_adapters(backends));
            adapters.into_iter().map(move |adapter| (instance.clone(), adapter))
        };
        let attempt = |instance: wgpu::Instance, adapter: wgpu::Adapter| {
            let surface = surface(&instance).map_err(GpuError::no_adapter)?;
            if surface.as_ref().is_some_and(|surface| !adapter.is_surface_supported(surface)) {
                return Err(GpuError::no_adapter("it cannot draw to the window"));
            }
            let limits = adapter.limits();
            Ok((Gpu::new(instance, adapter, limits)?, surface))
        };
        let (mut untried, mut seen) = (Vec::from_iter(list(Backends::PRIMARY)), Self::default());
        let (power, mut has_asked_gl) = (PowerPreference::from_env().unwrap_or_default(), false);
        loop {
            seen.note(&mut untried, power);
            untried.retain(|(_, it)| wanted.is_none_or(|part| has_in_name(&it.get_info(), part)));
            let best = untried.first().map(|(_, adapter)| adapter.get_info());
            let could_be_bettered =
                best.as_ref().is_none_or(|it| it.device_type == DeviceType::Cpu && may_have_a_card());
            if could_be_bettered && !std::mem::replace(&mut has_asked_gl, true) {
                untried.extend(list(Backends::GL));
                continue;
            }
            let Some(best) = best else { return Err(seen.refusal(wanted)) };
            log::info!("adapter: {}", name_of(&best));
            let (instance, adapter) = untried.remove(0);
            if let Ok((gpu, surface)) = attempt(instance, adapter) {
                return Ok(Connection { gpu, surface, adapters: seen });
            }
        }
    }

    /// Puts the adapters in order, and adds the names that are new.
    fn note(&mut self, adapters: &mut [(wgpu::Instance, wgpu::Adapter)], power: PowerPreference) {
        adapters.sort_by_cached_key(|(_, it)| Reverse(rank(it.get_info().device_type, it.get_info().backend, power)));
        for name in adapters.iter().map(|(_, it)| name_of(&it.get_info())) {
            if !self.0.contains(&name) {
                self.0.push(name);
            }
        }
    }

    fn refusal(&self, wanted: Option<&str>) -> GpuError {
        match wanted.filter(|_| !self.0.is_empty()) {
            Some(part) => GpuError(format!(
                "no graphics adapter that works has \"{part}\" in its name. These were found: {}.",
                self.0.join("; ")
            )),
            None => GpuError::no_adapter("none is left to try"),
        }
    }
}

fn has_in_name(info: &AdapterInfo, part: &str) -> bool {
    name_of(info).to_lowercase().contains(&part.trim().to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_with_only_gl_beats_software_and_loses_to_other_cards() {
        let best_first = [
            (DeviceType::DiscreteGpu, Backend::Dx12),
            (DeviceType::IntegratedGpu, Backend::Vulkan),
            (DeviceType::Other, Backend::Gl),
            (DeviceType::Cpu, Backend::Vulkan),
            (DeviceType::Cpu, Backend::Gl),
        ];
        let ranks = |power| best_first.map(|(kind, backend)| rank(kind, backend, power));
        assert!(ranks(PowerPreference::None).is_sorted_by(|a, b| a > b));
        assert!(ranks(PowerPreference::LowPower)[1] > ranks(PowerPreference::LowPower)[0]);
    }
}

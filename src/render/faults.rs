//! Turns a lost device, a lack of memory and whatever else wgpu would panic about into errors.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, Once, OnceLock, PoisonError};
use std::time::Duration;

use super::{Gpu, GpuError};

/// How long work that has failed waits to hear whether the device is gone.
const WAIT_FOR_LOSS: Duration = Duration::from_secs(1);

/// What a device has reported of its own accord.
#[derive(Default)]
pub(super) struct Faults {
    lost: OnceLock<String>,
    /// The first error outside [`Gpu::checked`] since the last one ended.
    stray: Mutex<Option<wgpu::Error>>,
}

impl Faults {
    pub fn watch(device: &wgpu::Device) -> Arc<Self> {
        let faults = Arc::<Self>::default();
        let (for_loss, for_errors) = (faults.clone(), faults.clone());
        device.set_device_lost_callback(move |_, cause| _ = for_loss.lost.set(cause));
        device.on_uncaptured_error(Arc::new(move |error| {
            for_errors.stray.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
        }));
        faults
    }
}

impl Gpu {
    /// Whether nothing will work on this device again.
    pub fn is_lost(&self) -> bool {
        self.faults.lost.get().is_some()
    }

    /// Runs GPU work on this thread. After an error, what the work made or changed is not fit to draw with.
    pub fn checked<T>(&self, work: impl FnOnce() -> Result<T, GpuError>) -> Result<T, GpuError> {
        let memory = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let validation = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        // A loss may only be reported during a poll.
        let result = caught(|| work().inspect(|_| _ = self.device.poll(wgpu::PollType::Poll)));
        let (refusal, shortage) = (pollster::block_on(validation.pop()), pollster::block_on(memory.pop()));
        let stray = self.faults.stray.lock().unwrap_or_else(PoisonError::into_inner).take();
        let result = match shortage.or(stray).or(refusal) {
            Some(wgpu::Error::OutOfMemory { .. }) => Err(out_of_memory()),
            Some(error) => Err(GpuError(format!("the graphics adapter refused the work: {error}"))),
            None => result,
        };
        if result.is_err() {
            let wait = wgpu::PollType::Wait { submission_index: None, timeout: Some(WAIT_FOR_LOSS) };
            _ = caught(|| Ok(self.device.poll(wait)));
        }
        match self.faults.lost.get() {
            None => result,
            Some(cause) if cause.to_lowercase().contains("memory") => Err(out_of_memory()),
            Some(cause) => {
                log::info!("the device was lost: {cause}");
                Err(GpuError("the graphics adapter was lost: it was reset, removed or out of memory".to_owned()))
            }
        }
    }
}

fn out_of_memory() -> GpuError {
    GpuError("the graphics adapter ran out of memory".to_owned())
}

/// On a device that has failed, parts of wgpu and egui-wgpu can only panic. That becomes an error, and is not printed.
fn caught<T>(work: impl FnOnce() -> Result<T, GpuError>) -> Result<T, GpuError> {
    thread_local!(static CATCHING: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| match CATCHING.get() {
            true => log::info!("drawing failed: {}", panic.payload_as_str().unwrap_or_default()),
            false => usual(panic),
        }));
    });
    let outer = CATCHING.replace(true);
    let result = catch_unwind(AssertUnwindSafe(work));
    CATCHING.set(outer);
    result.unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(GpuError(format!("drawing failed: {}", cause.unwrap_or("the cause is unknown"))))
    })
}

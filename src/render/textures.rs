//! Brings images to the GPU while drawing goes on. Threads decode them into bands, and whoever draws uploads those.
//!
//! Only a few bands wait at a time, so no image is whole in memory besides the GPU's own copy.

use std::collections::BinaryHeap;
use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use super::mips::Band;
use super::texture::{GpuTexture, TexturePlan};
use super::{Gpu, GpuError};
use crate::model::counted;

const WAITING_BANDS: usize = 8;
/// What is queued waits in memory of its own until it is submitted. A frame may take long, and so takes more.
const BYTES_A_FRAME: usize = 48 << 20;
const BYTES_A_BATCH: usize = 4 << 20;
/// No texture is made smaller than this to fit the budget.
const LEAST_SIDE: u32 = 64;

/// Its clones share what is uploaded, across threads.
#[derive(Clone)]
pub(super) struct Textures(Arc<Shared>);

struct Shared {
    known: Mutex<Vec<Weak<GpuTexture>>>,
    sender: SyncSender<Parcel>,
    /// Locked until what was taken from it is uploaded, so that a texture's end does not overtake its bands.
    receiver: Mutex<Receiver<Parcel>>,
}

struct Parcel {
    to: Weak<GpuTexture>,
    contents: Contents,
}

enum Contents {
    Band(Band),
    End { is_whole: bool },
}

impl Default for Textures {
    fn default() -> Self {
        let (sender, receiver) = sync_channel(WAITING_BANDS);
        Self(Arc::new(Shared { known: Mutex::default(), sender, receiver: Mutex::new(receiver) }))
    }
}

impl Textures {
    fn known(&self) -> MutexGuard<'_, Vec<Weak<GpuTexture>>> {
        let mut known = self.0.known.lock().unwrap_or_else(PoisonError::into_inner);
        known.retain(|texture| texture.strong_count() > 0);
        known
    }

    /// One for each plan. Those that no other model has are empty at first.
    pub fn get(&self, gpu: &Gpu, plans: Vec<TexturePlan>) -> Vec<Arc<GpuTexture>> {
        let (earlier, mut new): (Vec<Arc<GpuTexture>>, _) =
            (self.known().iter().filter_map(Weak::upgrade).collect(), Vec::new());
        let texture = |plan: TexturePlan| {
            earlier.iter().find(|texture| texture.plan.is_same_as(&plan)).cloned().unwrap_or_else(|| {
                let texture = Arc::new(GpuTexture::new(gpu, plan));
                new.push(Arc::downgrade(&texture));
                texture
            })
        };
        let textures = plans.into_iter().map(texture).collect();
        self.known().extend(new.iter().cloned());
        // These wait for the drawing thread, so they cannot be the pool's, which that may be waiting for.
        let threads = rayon::current_num_threads().min(new.len());
        let queue = Arc::new(Mutex::new(new.into_iter()));
        for _ in 0..threads {
            let (queue, sender) = (queue.clone(), self.0.sender.clone());
            let next = move || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
            std::thread::spawn(move || std::iter::from_fn(next).for_each(|texture| decode(&texture, &sender)));
        }
        textures
    }

    pub fn are_awaited(&self) -> bool {
        self.known().iter().filter_map(Weak::upgrade).any(|texture| texture.is_whole.get().is_none())
    }

    /// Queues what has been decoded for the next submission, up to a bounded amount. It waits for more until `patience` ends.
    pub fn deliver(&self, gpu: &Gpu, patience: Duration) {
        self.deliver_up_to(gpu, patience, BYTES_A_FRAME);
    }

    fn deliver_up_to(&self, gpu: &Gpu, patience: Duration, most_bytes: usize) {
        let Ok(receiver) = self.0.receiver.try_lock() else { return };
        let (deadline, mut bytes, mut is_awaited) = (Instant::now() + patience, 0, self.are_awaited());
        while bytes < most_bytes {
            let wait = if is_awaited { deadline.saturating_duration_since(Instant::now()) } else { Duration::ZERO };
            let Ok(Parcel { to, contents }) = receiver.recv_timeout(wait) else { return };
            match (to.upgrade(), contents) {
                (Some(texture), Contents::Band(band)) => {
                    texture.write(gpu, &band);
                    bytes += band.bytes.len();
                }
                (Some(texture), Contents::End { is_whole }) => {
                    texture.is_whole.get_or_init(|| is_whole);
                    is_awaited = self.are_awaited();
                }
                (None, _) => {}
            }
        }
    }

    /// Returns when every texture is on the GPU.
    pub fn finish(&self, gpu: &Gpu) -> Result<(), GpuError> {
        while self.are_awaited() {
            gpu.checked(|| {
                self.deliver_up_to(gpu, Duration::from_millis(100), BYTES_A_BATCH);
                // The staging memory of one batch is freed while the next is gathered.
                gpu.wait()?;
                gpu.queue.submit([]);
                Ok(())
            })?;
        }
        Ok(())
    }
}

/// It stops early once nobody wants the texture.
fn decode(to: &Weak<GpuTexture>, sender: &SyncSender<Parcel>) {
    let Some(plan) = to.upgrade().map(|texture| texture.plan.clone()) else { return };
    let send = |contents: Contents| to.strong_count() > 0 && sender.send(Parcel { to: to.clone(), contents }).is_ok();
    let is_whole = plan
        .read_bands(|band| if send(Contents::Band(band)) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) });
    send(Contents::End { is_whole });
}

/// Halves the largest until all fit in `budget_bytes`. Returns what to tell the user, if any is smaller than its image.
pub(super) fn fit(plans: &mut [TexturePlan], budget_bytes: u64) -> Option<String> {
    let wanted_bytes: u64 = plans.iter().map(TexturePlan::bytes).sum();
    let mut largest: BinaryHeap<(u64, usize)> = plans.iter().map(TexturePlan::bytes).zip(0..).collect();
    let mut bytes = wanted_bytes;
    while let Some((before, index)) = largest.pop().filter(|_| bytes > budget_bytes) {
        if plans[index].longest_side() > LEAST_SIDE {
            plans[index].halve();
            bytes = bytes - before + plans[index].bytes();
            largest.push((plans[index].bytes(), index));
        }
    }
    let reduced = || plans.iter().filter(|plan| plan.is_reduced());
    let side = reduced().map(TexturePlan::longest_side).max()?;
    let cause = if wanted_bytes > budget_bytes {
        let [wanted, budget] = [wanted_bytes, budget_bytes].map(|bytes| bytes.div_ceil(1 << 20));
        format!(
            "All of them would take {wanted} MB, and the budget is {budget} MB, which RIGSCOPE_TEXTURE_MB can change"
        )
    } else {
        "The graphics adapter takes none larger".to_owned()
    };
    let (count, verb) = (reduced().count(), if reduced().count() == 1 { "is" } else { "are" });
    Some(format!("{} {verb} drawn smaller, at up to {side} pixels a side. {cause}.", counted(count, "texture")))
}

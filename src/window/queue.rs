//! The one queue of jobs, and the threads that run them.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use crate::session::Ticket;

/// Jobs share out their own work among the cores, so this only has to keep a slow one from holding up the others.
const THREADS: usize = 6;

type Work = Box<dyn FnOnce(&Ticket) + Send>;

/// Waiting jobs start in the order of their kinds. A background job starts only when no other job is running.
///
/// Dropping it cancels every job, and waits for those that write, so that they clear up after themselves.
pub(super) struct Queue(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    waiting: Vec<(Ticket, Work)>,
    running: Vec<Ticket>,
    closed: bool,
}

impl State {
    fn next(&self) -> Option<usize> {
        let (at, (ticket, _)) = self.waiting.iter().enumerate().min_by_key(|(_, (ticket, _))| ticket.kind)?;
        // A cancelled job has nobody waiting for it either, but one that is slow to stop must not pile up.
        let is_in_the_way = |other: &Ticket| other.kind.is_background() || !other.progress.is_cancelled();
        let must_wait = ticket.kind.is_background() && self.running.iter().any(is_in_the_way);
        (!must_wait).then_some(at)
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_while(&self, condition: impl FnMut(&mut State) -> bool) -> MutexGuard<'_, State> {
        self.changed.wait_while(self.lock(), condition).unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` once the queue is closed.
    fn take(&self) -> Option<(Ticket, Work)> {
        let mut state = self.wait_while(|state| !state.closed && state.next().is_none());
        let at = state.next().filter(|_| !state.closed)?;
        let (ticket, work) = state.waiting.remove(at);
        state.running.push(ticket.clone());
        Some((ticket, work))
    }

    fn serve(&self) {
        while let Some((ticket, work)) = self.take() {
            work(&ticket);
            self.lock().running.retain(|other| *other != ticket);
            self.changed.notify_all();
        }
    }
}

impl Queue {
    pub fn new() -> Self {
        let shared = Arc::<Shared>::default();
        for shared in std::iter::repeat_n(shared.clone(), THREADS) {
            std::thread::spawn(move || shared.serve());
        }
        Self(shared)
    }

    /// `work` must not panic.
    pub fn push(&self, ticket: Ticket, work: impl FnOnce(&Ticket) + Send + 'static) {
        self.0.lock().waiting.push((ticket, Box::new(work)));
        self.0.changed.notify_all();
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let mut state = self.0.lock();
        state.closed = true;
        state.waiting.clear();
        state.running.iter().for_each(|ticket| ticket.progress.cancel());
        drop(state);
        self.0.changed.notify_all();
        drop(self.0.wait_while(|state| state.running.iter().any(|ticket| ticket.kind.writes())));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;
    use crate::session::JobKind;

    fn ticket(kind: JobKind) -> Ticket {
        Ticket { kind, progress: Arc::default() }
    }

    #[test]
    fn what_the_user_waits_for_passes_background_jobs_which_go_one_by_one_in_order() {
        let (queue, (ran, order), (release, held)) = (Queue::new(), mpsc::channel(), mpsc::channel::<()>());
        queue.push(ticket(JobKind::Open), move |_| held.recv().unwrap());
        for kind in [JobKind::Check, JobKind::Stretches, JobKind::Build] {
            let ran = ran.clone();
            queue.push(ticket(kind), move |ticket| ran.send(ticket.kind).unwrap());
        }
        assert_eq!(order.recv().unwrap(), JobKind::Build);
        release.send(()).unwrap();
        assert_eq!([(); 2].map(|()| order.recv().unwrap()), [JobKind::Stretches, JobKind::Check]);
    }

    #[test]
    fn closing_cancels_a_write_and_waits_for_it_to_clear_up() {
        let (queue, (tell, told)) = (Queue::new(), mpsc::channel());
        queue.push(ticket(JobKind::Write), move |ticket| {
            tell.send("started").unwrap();
            while !ticket.progress.is_cancelled() {
                std::thread::yield_now();
            }
            tell.send("cleared up").unwrap();
        });
        assert_eq!(told.recv(), Ok("started"));
        drop(queue);
        assert_eq!(told.try_recv(), Ok("cleared up"));
    }
}

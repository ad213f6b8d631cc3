//! One version of a plugin, which any thread can run in a VM of its own.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use terrane_store::SaveOverdue;

use crate::Limits;
use crate::code::Code;
use crate::error::ScriptError;
use crate::sandbox::{Blueprint, Build, Registrations, Vm};
use crate::sources::Sources;

/// How many programs have been dropped. A thread that sees it change drops their VMs.
static DROPPED: AtomicU64 = AtomicU64::new(0);

thread_local! {
    static VMS: RefCell<Vms> = const { RefCell::new(Vms { dropped: 0, all: Vec::new() }) };
}

struct Vms {
    dropped: u64,
    /// Each with the registrations of its program, which last exactly as long as that does.
    all: Vec<(Weak<Registrations>, Rc<Vm>)>,
}

pub(crate) struct Program {
    blueprint: Arc<Blueprint>,
    pub(crate) registrations: Arc<Registrations>,
    /// Last, so that whoever sees the count change finds the registrations gone.
    _notice: DropNotice,
}

struct DropNotice;

impl Drop for DropNotice {
    fn drop(&mut self) {
        DROPPED.fetch_add(1, Ordering::Release);
    }
}

impl Program {
    /// Also runs the top-level code once, on this thread, to learn what it registers.
    pub(crate) fn compile(sources: &Sources, limits: Limits) -> Result<Self, ScriptError> {
        let blueprint = Arc::new(Blueprint::new(Code::compile(sources)?, limits));
        let (_, registrations) = Vm::build(&blueprint, Build::First)?;
        Ok(Self { blueprint, registrations: registrations.into(), _notice: DropNotice })
    }

    pub(crate) fn cpu_time(&self) -> Duration {
        self.blueprint.cpu_time()
    }

    /// Call before the first callback, so that an overdue save can stop those that hold it up.
    pub(crate) fn give_way_to(&self, save_overdue: SaveOverdue) {
        self.blueprint.give_way_to(save_overdue);
    }

    /// This thread's VM, which is built on first use.
    pub(crate) fn vm(&self) -> Result<Rc<Vm>, ScriptError> {
        let found = VMS.with_borrow_mut(|vms| {
            let dropped = DROPPED.load(Ordering::Acquire);
            if vms.dropped != dropped {
                vms.dropped = dropped;
                vms.all.retain(|(program, _)| program.strong_count() > 0);
            }
            let mine = Arc::as_ptr(&self.registrations);
            let found = vms.all.iter().find(|(it, vm)| it.as_ptr() == mine && !vm.is_spoiled());
            found.map(|(_, vm)| vm.clone())
        });
        found.map_or_else(|| self.build_vm(), Ok)
    }

    #[cold]
    fn build_vm(&self) -> Result<Rc<Vm>, ScriptError> {
        VMS.with_borrow_mut(|vms| vms.all.retain(|(_, vm)| !vm.is_spoiled()));
        let (vm, registrations) = Vm::build(&self.blueprint, Build::Copy)?;
        if registrations != *self.registrations {
            let (first, now) = (&self.registrations.callbacks, &registrations.callbacks);
            let same = first.iter().zip(now).take_while(|(first, now)| first == now).count();
            let place = now.get(same).or(first.get(same)).map(|it| &it.place);
            return Err(ScriptError::at(
                place.unwrap_or(&self.blueprint.code.main),
                "the plugin registered something else this time. Top-level code runs once on every \
                 thread and must do the same each time, so it cannot depend on a clock",
            ));
        }
        let vm = Rc::new(vm);
        VMS.with_borrow_mut(|vms| vms.all.push((Arc::downgrade(&self.registrations), vm.clone())));
        Ok(vm)
    }

    #[cfg(test)]
    pub(crate) fn vms_on_this_thread() -> usize {
        VMS.with_borrow(|vms| vms.all.len())
    }
}

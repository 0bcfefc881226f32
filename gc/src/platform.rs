//! All that is specific to an operating system or a processor: stacks, registers and pages.

use std::arch::asm;
use std::hint::black_box;
use std::ops::Range;

pub(crate) use os::{discard, map, map_aligned, unmap, use_huge_pages};

/// The addresses of the current thread's stack.
pub fn stack_bounds() -> Range<usize> {
    thread_local!(static BOUNDS: Range<usize> = os::stack_bounds());
    BOUNDS.with(Range::clone)
}

/// The current stack pointer.
#[inline(always)]
pub fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: only reads a register.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("mov {}, sp", out(reg) pointer, options(nomem, nostack, preserves_flags));
    }
    pointer
}

/// Calls `f` with an address above which the stack holds every value of every caller, callee-saved registers included.
#[inline(never)]
pub fn with_registers_spilled<R>(f: impl FnOnce(usize) -> R) -> R {
    // Declaring a register clobbered makes this function's prologue save it. The few that cannot be declared are
    // stored by hand; if the compiler has reused one by then, the prologue has saved that too.
    let mut reserved = [0usize; 2];
    // SAFETY: writes only `reserved`.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!(
            "mov [rax], rbx", "mov [rax + 8], rbp", in("rax") &raw mut reserved,
            out("r12") _, out("r13") _, out("r14") _, out("r15") _, clobber_abi("sysv64"),
        );
        #[cfg(target_arch = "aarch64")]
        asm!(
            "stp x19, x29, [x0]", in("x0") &raw mut reserved,
            out("x20") _, out("x21") _, out("x22") _, out("x23") _, out("x24") _, out("x25") _, out("x26") _,
            out("x27") _, out("x28") _, clobber_abi("C"),
        );
    }
    let result = f(stack_pointer());
    black_box(&reserved);
    result
}

/// Starts loading the cache line of `address`, which need not be mapped.
#[inline(always)]
pub(crate) fn prefetch(address: usize) {
    // SAFETY: a prefetch never faults.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::x86_64::_mm_prefetch(address as *const i8, std::arch::x86_64::_MM_HINT_T0);
        #[cfg(target_arch = "aarch64")]
        asm!("prfm pldl1keep, [{}]", in(reg) address, options(readonly, nostack, preserves_flags));
    }
}

#[cfg(unix)]
mod os {
    use std::ops::Range;

    #[cfg(not(target_vendor = "apple"))]
    pub fn stack_bounds() -> Range<usize> {
        let mut attributes = std::mem::MaybeUninit::uninit();
        let (mut low, mut size) = (std::ptr::null_mut(), 0);
        // SAFETY: the attributes are read and destroyed only once they have been filled in.
        unsafe {
            let status = libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr());
            assert_eq!(status, 0, "the system does not tell where this thread's stack is");
            libc::pthread_attr_getstack(attributes.as_ptr(), &mut low, &mut size);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
        low as usize..low as usize + size
    }

    #[cfg(target_vendor = "apple")]
    pub fn stack_bounds() -> Range<usize> {
        // SAFETY: both calls only query the current thread.
        let (high, size) = unsafe {
            let thread = libc::pthread_self();
            (libc::pthread_get_stackaddr_np(thread) as usize, libc::pthread_get_stacksize_np(thread))
        };
        high - size..high
    }

    fn map_at(address: usize, bytes: usize, flags: i32) -> Option<usize> {
        let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON | flags);
        // SAFETY: the mapping is new, or replaces pages that the caller has given up.
        let mapped = unsafe { libc::mmap(address as *mut _, bytes, access, flags, -1, 0) };
        (mapped != libc::MAP_FAILED).then_some(mapped as usize)
    }

    /// Maps zeroed pages.
    pub fn map(bytes: usize) -> Option<usize> {
        map_at(0, bytes, 0)
    }

    /// Maps zeroed pages at a multiple of their size.
    pub fn map_aligned(bytes: usize) -> Option<usize> {
        let mapped = map(2 * bytes)?;
        // The higher of two choices adjoins the previous mapping, so the system can merge them.
        let aligned = (mapped + bytes) / bytes * bytes;
        for excess in [mapped..aligned, aligned + bytes..mapped + 2 * bytes] {
            if !excess.is_empty() {
                // SAFETY: these pages were just mapped and are not handed out.
                unsafe { unmap(excess.start, excess.len()) }
            }
        }
        Some(aligned)
    }

    /// # Safety
    /// The pages were mapped by this module, and are never used again.
    pub unsafe fn unmap(address: usize, bytes: usize) {
        // SAFETY: the caller's contract.
        unsafe { libc::munmap(address as *mut _, bytes) };
    }

    /// Gives the memory behind mapped pages back to the system.
    ///
    /// # Safety
    /// The pages' contents are no longer needed.
    pub unsafe fn discard(address: usize, bytes: usize) {
        // SAFETY: only asks for a constant.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        // A page may be bigger than a block, and the system would round outwards, over its neighbour.
        let (address, end) = (address.next_multiple_of(page), (address + bytes) / page * page);
        let Some(bytes @ 1..) = end.checked_sub(address) else { return };
        if cfg!(target_os = "linux") {
            // SAFETY: the caller's contract.
            unsafe { libc::madvise(address as *mut _, bytes, libc::MADV_DONTNEED) };
        } else {
            map_at(address, bytes, libc::MAP_FIXED);
        }
    }

    /// Asks for pages that fault and miss the TLB less often, for a mapping that will be used in full. One that no longer
    /// is must not have them, or the system fills its gaps again.
    #[cfg(target_os = "linux")]
    pub fn use_huge_pages(address: usize, bytes: usize, wanted: bool) {
        let advice = if wanted { libc::MADV_HUGEPAGE } else { libc::MADV_NOHUGEPAGE };
        // SAFETY: the advice does not change the contents.
        unsafe { libc::madvise(address as *mut _, bytes, advice) };
    }

    #[cfg(not(target_os = "linux"))]
    pub fn use_huge_pages(_address: usize, _bytes: usize, _wanted: bool) {}
}

#[cfg(windows)]
mod os {
    use std::ops::Range;

    const COMMIT: u32 = 0x1000;
    const RESERVE: u32 = 0x2000;
    const RELEASE: u32 = 0x8000;
    const RESET: u32 = 0x8_0000;
    const READ_WRITE: u32 = 4;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn GetCurrentThreadStackLimits(low: &mut usize, high: &mut usize);
        fn VirtualAlloc(address: usize, bytes: usize, action: u32, access: u32) -> usize;
        fn VirtualFree(address: usize, bytes: usize, action: u32) -> i32;
        fn VirtualUnlock(address: usize, bytes: usize) -> i32;
    }

    pub fn stack_bounds() -> Range<usize> {
        let (mut low, mut high) = (0, 0);
        GetCurrentThreadStackLimits(&mut low, &mut high);
        low..high
    }

    fn map_at(address: usize, bytes: usize, action: u32) -> Option<usize> {
        // SAFETY: reserving fails where anything is mapped already.
        Some(unsafe { VirtualAlloc(address, bytes, RESERVE | action, READ_WRITE) }).filter(|&mapped| mapped != 0)
    }

    pub fn map(bytes: usize) -> Option<usize> {
        map_at(0, bytes, COMMIT)
    }

    pub fn map_aligned(bytes: usize) -> Option<usize> {
        // A reservation cannot be trimmed, so find a gap and map inside it, again if another thread was quicker.
        for _ in 0..64 {
            let gap = map_at(0, 2 * bytes, 0)?;
            // SAFETY: the reservation was just made.
            unsafe { unmap(gap, 2 * bytes) };
            if let Some(mapped) = map_at(gap.next_multiple_of(bytes), bytes, COMMIT) {
                return Some(mapped);
            }
        }
        None
    }

    /// # Safety
    /// The pages are one whole mapping of this module, and are never used again.
    pub unsafe fn unmap(address: usize, _bytes: usize) {
        // SAFETY: the caller gives up one whole mapping.
        unsafe { VirtualFree(address, 0, RELEASE) };
    }

    /// # Safety
    /// The pages' contents are no longer needed.
    pub unsafe fn discard(address: usize, bytes: usize) {
        // SAFETY: the caller gives up the contents. Unlocking unlocked pages takes them out of the working set.
        unsafe {
            VirtualAlloc(address, bytes, RESET, READ_WRITE);
            VirtualUnlock(address, bytes);
        }
    }

    pub fn use_huge_pages(_address: usize, _bytes: usize, _wanted: bool) {}
}

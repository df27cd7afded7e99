//! An allocator under which a read or write just outside a block ends the process.
//!
//! On Linux, `POSEWIRE_GUARD_PAGES=before` or `after` gives each block pages of its own, and sets
//! that end of it against one that cannot be touched. The processor does the checking, so it also
//! holds for instructions that valgrind does not know. Otherwise this is the system's allocator.

#[cfg(target_os = "linux")]
pub(crate) use linux::Guarded;
#[cfg(not(target_os = "linux"))]
pub(crate) use std::alloc::System as Guarded;

#[cfg(target_os = "linux")]
mod linux {
    use std::alloc::{GlobalAlloc, Layout, System};
    use std::ffi::CStr;
    use std::ptr::null_mut;
    use std::sync::LazyLock;

    /// A multiple of every processor's page.
    const PAGE: usize = 1 << 16;

    static SIDE: LazyLock<Option<Side>> = LazyLock::new(|| {
        // SAFETY: no test changes the environment. `std::env` would allocate.
        let value =
            unsafe { CStr::from_ptr(libc::getenv(c"POSEWIRE_GUARD_PAGES".as_ptr()).as_ref()?) };
        match value.to_bytes() {
            b"before" => Some(Side::Before),
            b"after" => Some(Side::After),
            _ => std::process::abort(),
        }
    });

    pub(crate) struct Guarded;

    // SAFETY: both allocators give blocks of the layout asked for, and `SIDE` never changes.
    unsafe impl GlobalAlloc for Guarded {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            // SAFETY: the caller's promises are passed on.
            SIDE.map_or_else(|| unsafe { System.alloc(layout) }, |side| side.map(layout))
        }

        unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
            // SAFETY: the caller's promises are passed on.
            unsafe {
                match *SIDE {
                    Some(side) => side.unmap(block, layout),
                    None => System.dealloc(block, layout),
                }
            }
        }
    }

    #[derive(Clone, Copy)]
    enum Side {
        Before,
        After,
    }

    impl Side {
        /// The bytes between the two guard pages, and where the block starts in the mapping.
        fn place(self, layout: Layout) -> (usize, usize) {
            let size = layout.pad_to_align().size();
            let open = size.next_multiple_of(PAGE);
            (open, PAGE + if matches!(self, Self::After) { open - size } else { 0 })
        }

        fn map(self, layout: Layout) -> *mut u8 {
            let ((open, offset), flags) =
                (self.place(layout), libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
            // SAFETY: the mapping is new, and both offsets lie inside it.
            unsafe {
                let start = libc::mmap(null_mut(), open + 2 * PAGE, libc::PROT_NONE, flags, -1, 0);
                let is_open = start != libc::MAP_FAILED
                    && libc::mprotect(start.add(PAGE), open, libc::PROT_READ | libc::PROT_WRITE)
                        == 0;
                if is_open { start.add(offset).cast() } else { null_mut() }
            }
        }

        /// # Safety
        /// [`map`](Self::map) must have given `block` for `layout`.
        unsafe fn unmap(self, block: *mut u8, layout: Layout) {
            let (open, offset) = self.place(layout);
            // SAFETY: this is the block's own mapping.
            unsafe { libc::munmap(block.sub(offset).cast(), open + 2 * PAGE) };
        }
    }

    #[test]
    fn the_byte_beside_a_block_cannot_be_read() {
        use std::os::fd::AsRawFd;

        let ((_reader, pipe), layout) = (std::io::pipe().unwrap(), Layout::new::<[u8; 11]>());
        // SAFETY: the kernel checks the address, and fails where a load would fault.
        let is_readable =
            |byte: *mut u8| unsafe { libc::write(pipe.as_raw_fd(), byte.cast(), 1) == 1 };
        for (side, inside, outside) in [(Side::Before, 0, -1), (Side::After, 10, 11)] {
            let block = side.map(layout);
            assert!(is_readable(block.wrapping_offset(inside)));
            assert!(!is_readable(block.wrapping_offset(outside)));
            // SAFETY: it was just mapped.
            unsafe { side.unmap(block, layout) };
        }
    }
}

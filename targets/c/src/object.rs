//! Objects in the caller's memory.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use posewire::StorageError;

use crate::argument::check_address;
use crate::error::{Fault, Name, Result};
use crate::values::posewire_memory;

/// The storage of the library's owners: the rest of their block.
pub(crate) type Storage = &'static mut [u32];

/// A type that C holds by an opaque pointer.
pub(crate) trait Object: Sized + 'static {
    /// Four letters that no other type has.
    const TAG: [u8; 4];

    /// False for a part of another object that was lent as const.
    fn is_writable(&self) -> bool {
        true
    }
}

/// What an opaque pointer really points at.
///
/// The seal is the type's tag mixed with the address. So an object that is of another type, was
/// never made, or was moved away from the pointers that it holds into its own block, is refused.
#[repr(C)]
pub(crate) struct Sealed<T> {
    seal: usize,
    value: T,
}

impl<T: Object> Sealed<T> {
    fn seal_at(address: *const Self) -> usize {
        address.addr() ^ u32::from_be_bytes(T::TAG) as usize
    }

    /// Gives `look` a pointer that C can hold `value` by, until it returns.
    pub(crate) fn show<R>(value: T, look: impl FnOnce(*const T) -> R) -> R {
        let mut sealed = Self { seal: 0, value };
        sealed.seal = Self::seal_at(&raw const sealed);
        look((&raw const sealed).cast())
    }
}

/// `pointer` must be null, misaligned or readable for a word, and not be in use for writing.
#[inline]
pub(crate) unsafe fn open<T: Object>(pointer: *const T, name: Name) -> Result<&'static T> {
    let sealed = pointer.cast::<Sealed<T>>();
    check_address(sealed, name)?;
    // SAFETY: the first word is readable, and if it is the seal then `Block::finish` wrote a `T`.
    unsafe {
        match sealed.cast::<usize>().read() == Sealed::seal_at(sealed) {
            true => Ok(&(*sealed).value),
            false => Err(Fault::Object.of(name)),
        }
    }
}

/// As [`open`], and it must not be in use at all.
#[inline]
pub(crate) unsafe fn open_mut<T: Object>(pointer: *mut T, name: Name) -> Result<&'static mut T> {
    // SAFETY: `open` has found a `T` there, which nothing else refers to.
    unsafe {
        match open(pointer, name)?.is_writable() {
            true => Ok(&mut (*pointer.cast::<Sealed<T>>()).value),
            false => {
                Err(Fault::Other("belongs to another object, and is only for reading").of(name))
            }
        }
    }
}

/// As [`open_mut`], and the object is then gone from its place.
pub(crate) unsafe fn take<T: Object>(pointer: *mut T, name: Name) -> Result<T> {
    // SAFETY: with the seal broken, the copy that stays behind is never used.
    unsafe {
        let value = (&raw const *open_mut(pointer, name)?).read();
        pointer.cast::<usize>().write(0);
        Ok(value)
    }
}

/// What a `T` takes with `tail` bytes after it.
pub(crate) fn memory_for<T>(tail: usize) -> Result<posewire_memory> {
    let alignment = align_of::<Sealed<T>>();
    let size = size_of::<Sealed<T>>().saturating_add(tail).checked_next_multiple_of(alignment);
    let size = size.filter(|&size| isize::try_from(size).is_ok());
    Ok(posewire_memory { size: size.ok_or(Fault::TooLarge.of(c"capacity"))?, alignment })
}

/// What a `T` takes with that many words of storage.
pub(crate) fn memory_for_words<T>(words: usize) -> Result<posewire_memory> {
    memory_for::<T>(bytes_of_words(words))
}

/// The bytes of that many words of storage.
pub(crate) const fn bytes_of_words(words: usize) -> usize {
    words.saturating_mul(size_of::<u32>())
}

/// Memory that is known to suit a `T`, and is handed out from just after it.
pub(crate) struct Block<T: 'static> {
    head: &'static mut MaybeUninit<Sealed<T>>,
    tail: &'static mut [MaybeUninit<u8>],
}

impl<T: Object> Block<T> {
    /// `block` must be null or `size` bytes that are ours from now on. None is touched yet.
    pub(crate) unsafe fn new(
        block: *mut c_void,
        size: usize,
        tail: usize,
        name: Name,
    ) -> Result<Self> {
        let head = block.cast::<Sealed<T>>();
        check_address(head, name)?;
        let needed = memory_for::<T>(tail)?.size;
        if size < needed {
            return Err(Fault::ShortBlock(needed).of(name));
        }
        // SAFETY: it is aligned, and the two parts lie one after the other within `size`.
        unsafe {
            let tail = core::slice::from_raw_parts_mut(head.add(1).cast(), tail);
            Ok(Self { head: &mut *head.cast(), tail })
        }
    }

    /// Has `new` make an owner that keeps its state in the rest of the tail.
    pub(crate) fn furnish(
        &mut self,
        new: impl FnOnce(Storage) -> core::result::Result<T, StorageError>,
    ) -> Result<T> {
        Ok(new(self.storage(self.tail.len() / size_of::<u32>()))?)
    }

    /// That many words of the tail.
    pub(crate) fn storage(&mut self, words: usize) -> Storage {
        self.store(words, core::iter::repeat(0))
    }

    /// A place in the tail for another object.
    pub(crate) fn reserve<U: Object>(&mut self) -> Result<Block<U>> {
        let head = self.store(1, core::iter::once(MaybeUninit::uninit())).first_mut();
        Ok(Block { head: head.ok_or(Fault::TooLarge.of(c"block"))?, tail: &mut [] })
    }

    /// Moves up to `count` of `items` into the tail. Store the most aligned types first.
    pub(crate) fn store<U>(
        &mut self,
        count: usize,
        items: impl Iterator<Item = U>,
    ) -> &'static mut [U] {
        let bytes = self.tail.split_off_mut(..count.saturating_mul(size_of::<U>()));
        // SAFETY: any bytes are a valid `MaybeUninit`.
        let (_, places, _) = unsafe { bytes.unwrap_or_default().align_to_mut::<MaybeUninit<U>>() };
        let stored =
            places.iter_mut().zip(items).map(|(place, item)| _ = place.write(item)).count();
        // SAFETY: that many places have just been written.
        unsafe { core::slice::from_raw_parts_mut(places.as_mut_ptr().cast(), stored) }
    }

    /// A copy of `text` in the tail.
    pub(crate) fn store_text(&mut self, text: &str) -> &'static str {
        str::from_utf8(self.store(text.len(), text.bytes())).unwrap_or_default()
    }

    /// Makes the object, and gives the pointer that C holds it by.
    pub(crate) fn finish(self, value: T) -> *mut T {
        let seal = Sealed::seal_at(self.head.as_ptr());
        (&raw mut *self.head.write(Sealed { seal, value })).cast()
    }
}

/// Whether a `Next` is aligned when it comes straight after a `First`.
pub(crate) const fn can_follow<First, Next>() -> bool {
    align_of::<First>() >= align_of::<Next>()
}

/// Whether a `T` can live in the fixed-size struct `Room`, which C puts on its stack.
pub(crate) const fn fits<T, Room>() -> bool {
    size_of::<Sealed<T>>() <= size_of::<Room>() && align_of::<Sealed<T>>() <= align_of::<Room>()
}

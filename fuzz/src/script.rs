//! An input as a list of choices.

/// What is left of an input. Past its end, every choice is 0.
#[derive(Debug)]
pub struct Script<'a>(pub &'a [u8]);

impl<'a> Script<'a> {
    /// The next byte, unless the input has ended.
    pub fn step(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    pub fn byte(&mut self) -> u8 {
        self.step().unwrap_or(0)
    }

    pub fn short(&mut self) -> u16 {
        u16::from_le_bytes(self.array())
    }

    pub fn word(&mut self) -> u32 {
        u32::from_le_bytes(self.array())
    }

    pub fn array<const N: usize>(&mut self) -> [u8; N] {
        std::array::from_fn(|_| self.byte())
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[usize::from(self.byte()) % choices.len()]
    }

    /// Up to `count` bytes.
    pub fn take(&mut self, count: usize) -> &'a [u8] {
        self.0.split_off(..count.min(self.0.len())).unwrap_or_default()
    }

    /// A length, and then that many bytes.
    pub fn bytes(&mut self) -> &'a [u8] {
        let count = self.byte();
        self.take(count.into())
    }

    /// Changes `valid` from some bit on. What comes before stays, such as a header and its key.
    pub fn damage(&mut self, valid: &[u8]) -> Vec<u8> {
        let (how, bit) = (self.byte(), usize::from(self.short()) % (8 * valid.len() + 1));
        let (head, tail) = valid.split_at(bit / 8);
        let mut tail = tail.to_vec();
        match how % 5 {
            0 => tail.iter_mut().take(1).for_each(|byte| *byte ^= 1 << (bit % 8)),
            1 => tail.iter_mut().zip(self.bytes()).for_each(|(byte, flips)| *byte ^= flips),
            2 => tail = self.bytes().to_vec(),
            3 => tail = [self.bytes(), &tail].concat(),
            _ => drop(tail.drain(..tail.len().min(self.byte().into()))),
        }
        [head, &tail].concat()
    }
}

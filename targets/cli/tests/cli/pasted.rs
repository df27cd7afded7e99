// The bound holds for poses that go through a `Compensation` with this table.
const BITS: &[u8] = &[
    4, 4,
];
const STILL: &[usize] = &[];
const TABLE: PrecisionTable = checked!(checked!(PrecisionTable::new(BITS)).with_still(STILL));
const POSES: [PoseLayout; TABLE.parts()] = checked!(TABLE.layouts());

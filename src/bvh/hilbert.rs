//! A Hilbert curve through a cube of cells, after Hamilton, "Compact Hilbert Indices" (2006).

/// The bits of a cell's number on each axis.
pub(super) const BITS: u32 = 10;

/// Each number with two zeros before every bit.
static SPREAD: [u32; 1 << BITS] = {
    let (mut table, mut cell) = ([0; 1 << BITS], 1);
    while cell < table.len() {
        table[cell] = table[cell / 2] << 3 | cell as u32 & 1;
        cell += 1;
    }
    table
};

/// Two levels of the curve. Its pose in a cube is the axis along which it crosses it, and the corner
/// at which it enters. A pose above one of 64 parts gives the pose in that part above its place.
static STEPS: [u16; 2048] = {
    const CORNERS: [usize; 8] = [0, 0, 0, 3, 3, 6, 6, 5];
    const AXES: [usize; 8] = [0, 1, 1, 2, 2, 1, 1, 0];
    let (mut table, mut index) = ([0; 2048], 0);
    while index < 24 * 64 {
        let (mut axis, mut corner, mut places, mut shift) = (index / 512, index / 64 % 8, 0, 6);
        while shift > 0 {
            shift -= 3;
            let part = (index >> shift ^ corner) & 7;
            let gray = (part | part << 3) >> (axis + 1) & 7;
            let place = gray ^ gray >> 1 ^ gray >> 2;
            let entry = CORNERS[place] << (axis + 1);
            corner ^= (entry | entry >> 3) & 7;
            axis = (axis + AXES[place] + 1) % 3;
            places = places << 3 | place;
        }
        table[index] = (axis << 9 | corner << 6 | places) as u16;
        index += 1;
    }
    table
};

/// How far along the curve a cell is, given by the low [`BITS`] on each axis.
#[inline(always)]
pub(super) fn place(cell: [u32; 3]) -> u32 {
    let [x, y, z] = cell.map(|number| SPREAD[number as usize % SPREAD.len()]);
    let (parts, mut step, mut place) = (x << 2 | y << 1 | z, 0, 0);
    for shift in [24, 18, 12, 6, 0] {
        step = u32::from(STEPS[(step & !63 | parts >> shift & 63) as usize % STEPS.len()]);
        place = place << 6 | step & 63;
    }
    place
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_step_leads_to_a_neighbouring_cell() {
        let mut cells: Vec<_> =
            (0..1 << 15).map(|id: u32| [id % 32, id / 32 % 32, id / 1024]).collect();
        cells.sort_by_key(|&cell| super::place(cell));
        assert!(cells.iter().map(|&cell| super::place(cell)).eq(0..1 << 15));
        let steps =
            |pair: &[[u32; 3]]| (0..3).map(|k| pair[0][k].abs_diff(pair[1][k])).sum::<u32>();
        assert!(cells.windows(2).all(|pair| steps(pair) == 1));
    }
}

/* 4x4 tic-tac-toe for Spin. Each move is one d_step, so its states are exactly the game's positions. */

unsigned m0:2, m1:2, m2:2, m3:2, m4:2, m5:2, m6:2, m7:2;
unsigned m8:2, m9:2, m10:2, m11:2, m12:2, m13:2, m14:2, m15:2;
unsigned mover:2 = 1;

#define LINE(a, b, c) (a == mover && b == mover && c == mover)
#define MOVE(cell, wins) d_step { mover != 0 && cell == 0 -> cell = mover; mover = ((wins) -> 0 : 3 - mover) }

active proctype game() {
end: do
    :: MOVE(m0, LINE(m1, m2, m3) || LINE(m4, m8, m12) || LINE(m5, m10, m15))
    :: MOVE(m1, LINE(m0, m2, m3) || LINE(m5, m9, m13))
    :: MOVE(m2, LINE(m0, m1, m3) || LINE(m6, m10, m14))
    :: MOVE(m3, LINE(m0, m1, m2) || LINE(m7, m11, m15) || LINE(m6, m9, m12))
    :: MOVE(m4, LINE(m5, m6, m7) || LINE(m0, m8, m12))
    :: MOVE(m5, LINE(m4, m6, m7) || LINE(m1, m9, m13) || LINE(m0, m10, m15))
    :: MOVE(m6, LINE(m4, m5, m7) || LINE(m2, m10, m14) || LINE(m3, m9, m12))
    :: MOVE(m7, LINE(m4, m5, m6) || LINE(m3, m11, m15))
    :: MOVE(m8, LINE(m9, m10, m11) || LINE(m0, m4, m12))
    :: MOVE(m9, LINE(m8, m10, m11) || LINE(m1, m5, m13) || LINE(m3, m6, m12))
    :: MOVE(m10, LINE(m8, m9, m11) || LINE(m2, m6, m14) || LINE(m0, m5, m15))
    :: MOVE(m11, LINE(m8, m9, m10) || LINE(m3, m7, m15))
    :: MOVE(m12, LINE(m13, m14, m15) || LINE(m0, m4, m8) || LINE(m3, m6, m9))
    :: MOVE(m13, LINE(m12, m14, m15) || LINE(m1, m5, m9))
    :: MOVE(m14, LINE(m12, m13, m15) || LINE(m2, m6, m10))
    :: MOVE(m15, LINE(m12, m13, m14) || LINE(m3, m7, m11) || LINE(m0, m5, m10))
    od
}

//! The S-box and its inverse as Boolean circuits, on every byte of a batch at once.
//!
//! The gates are those of `aes-sbox-a32-ad5-g110-gd23-xx78-3` (110 gates) and
//! `aes-invsbox-a32-ad5-g112-gd27-xx80-9` (112 gates), published by NIST's Circuit Complexity
//! project at <https://github.com/usnistgov/Circuits>. Their XNORs amount to adding
//! the S-box's constant, which is left to the round keys. The inverse's gates are in an order that
//! keeps fewer values alive. Any order is right, but on x86 one can be a fifth slower than another.

use super::word::{Planes, Word};

/// SubBytes, but for the constant.
#[inline(always)]
pub(super) fn sub_bytes<W: Word>([x0, x1, x2, x3, x4, x5, x6, x7]: Planes<W>) -> Planes<W> {
    let t1 = x3 ^ x2;
    let t2 = x7 ^ x1;
    let t3 = x7 ^ x4;
    let t4 = x4 ^ x2;
    let t5 = x7 ^ x2;
    let t6 = x6 ^ x3;
    let t7 = t2 ^ t4;
    let t8 = x1 ^ t1;
    let t9 = x5 ^ t8;
    let t10 = x6 ^ t8;
    let t11 = t1 ^ t7;
    let t12 = t7 & t1;
    let t13 = x0 ^ t10;
    let t14 = x0 ^ t11;
    let t15 = t9 ^ t11;
    let t16 = t6 ^ t12;
    let t17 = t2 & t9;
    let t18 = t3 & t10;
    let t19 = t9 ^ t13;
    let t20 = t10 ^ t15;
    let t21 = t17 ^ t18;
    let t22 = t16 ^ t18;
    let t23 = t4 & t15;
    let t24 = x4 ^ t19;
    let t25 = x1 ^ t19;
    let t26 = x7 ^ t19;
    let t27 = t9 ^ t21;
    let t28 = t2 ^ t23;
    let t29 = t5 & t20;
    let t30 = t7 ^ t24;
    let t31 = x7 ^ t29;
    let t32 = t27 ^ t28;
    let t33 = t24 & x0;
    let t34 = t25 & t19;
    let t35 = t26 & t13;
    let t36 = t32 ^ t34;
    let t37 = x5 ^ t31;
    let t38 = t27 ^ t31;
    let t39 = t30 & t14;
    let t40 = t39 ^ t23;
    let t41 = t33 ^ t37;
    let t42 = t35 ^ t38;
    let t43 = t22 ^ t40;
    let t44 = t40 ^ t41;
    let t45 = t22 ^ t41;
    let t46 = t36 ^ t42;
    let t47 = t43 & t36;
    let t48 = t42 ^ t47;
    let t49 = t45 ^ t47;
    let t50 = t44 & t48;
    let t51 = t49 & t46;
    let t52 = t47 ^ t51;
    let t53 = t47 ^ t50;
    let t54 = t42 ^ t51;
    let t55 = t50 ^ t45;
    let t56 = t54 ^ t55;
    let t57 = t42 & t52;
    let t58 = t45 & t53;
    let t59 = t54 & x0;
    let t60 = t55 & t13;
    let t61 = t54 & t24;
    let t62 = t55 & t26;
    let t63 = t36 ^ t57;
    let t64 = t43 ^ t58;
    let t65 = t56 & t10;
    let t66 = t56 & t3;
    let t67 = t63 ^ t54;
    let t68 = t64 ^ t55;
    let t69 = t63 ^ t64;
    let t70 = t63 & t11;
    let t71 = t64 & t9;
    let t72 = t63 & t7;
    let t73 = t64 & t2;
    let t74 = t67 ^ t68;
    let t75 = t65 ^ t71;
    let t76 = t70 ^ t71;
    let t77 = t62 ^ t73;
    let t78 = t67 & t14;
    let t79 = t68 & t19;
    let t80 = t69 & t15;
    let t81 = t67 & t30;
    let t82 = t68 & t25;
    let t83 = t69 & t4;
    let t84 = t78 ^ t79;
    let t85 = t80 ^ t79;
    let t86 = t83 ^ t66;
    let t87 = t59 ^ t76;
    let t88 = t74 & t20;
    let t89 = t74 & t5;
    let t90 = t75 ^ t85;
    let t91 = t88 ^ t85;
    let t92 = t81 ^ t86;
    let t93 = t82 ^ t86;
    let t94 = t84 ^ t76;
    let t95 = t60 ^ t87;
    let t96 = t89 ^ t90;
    let t97 = t72 ^ t92;
    let t98 = t61 ^ t92;
    let t99 = t93 ^ t73;
    let t100 = t91 ^ t87;
    let t101 = t96 ^ t66;
    let y7 = t90 ^ t97;
    let y4 = t94 ^ t97;
    let y0 = t99 ^ t95;
    let t102 = t77 ^ t100;
    let y6 = t90 ^ y4;
    let y3 = y4 ^ t95;
    let y1 = y0 ^ t100;
    let y5 = t101 ^ t102;
    let y2 = t98 ^ t102;
    [y0, y1, y2, y3, y4, y5, y6, y7]
}

/// The inverse of [`sub_bytes`].
#[inline(always)]
pub(super) fn inv_sub_bytes<W: Word>([x0, x1, x2, x3, x4, x5, x6, x7]: Planes<W>) -> Planes<W> {
    let t1 = x7 ^ x6;
    let t2 = x7 ^ x4;
    let t3 = x6 ^ x4;
    let t4 = x4 ^ x3;
    let t5 = x7 ^ x2;
    let t6 = x6 ^ t2;
    let t7 = x3 ^ x0;
    let t8 = x0 ^ t4;
    let t9 = t3 & t8;
    let t10 = x1 ^ t8;
    let t11 = x5 ^ t5;
    let t12 = x1 ^ t9;
    let t13 = t3 ^ t10;
    let t14 = x3 ^ t6;
    let t15 = t4 ^ t13;
    let t16 = t5 ^ t15;
    let t17 = t11 ^ t6;
    let t18 = t4 & t16;
    let t19 = x5 ^ t15;
    let t20 = t15 & t11;
    let t21 = t2 ^ t15;
    let t22 = t21 & t17;
    let t23 = t6 ^ t8;
    let t24 = t22 ^ t7;
    let t25 = t18 ^ t19;
    let t26 = t18 ^ t24;
    let t27 = t2 & t6;
    let t28 = t27 ^ t14;
    let t29 = t23 ^ t16;
    let t30 = t29 ^ t28;
    let t31 = t14 & t29;
    let t32 = t1 & t23;
    let t33 = t31 ^ t30;
    let t34 = t20 ^ t32;
    let t35 = t32 ^ t13;
    let t36 = t33 ^ t26;
    let t37 = t31 ^ t12;
    let t38 = t26 ^ t34;
    let t39 = t33 ^ t34;
    let t40 = t19 ^ t8;
    let t41 = t10 & t40;
    let t42 = t13 & t19;
    let t43 = t41 ^ t25;
    let t44 = t42 ^ t35;
    let t45 = t43 ^ t37;
    let t46 = t43 ^ t44;
    let t47 = t37 ^ t44;
    let t48 = t36 & t45;
    let t49 = t48 ^ t38;
    let t50 = t49 & t47;
    let t51 = t48 ^ t46;
    let t52 = t39 & t51;
    let t53 = t48 ^ t52;
    let t54 = t48 ^ t50;
    let t55 = t46 & t54;
    let t56 = t52 ^ t38;
    let t57 = t38 & t53;
    let t58 = t55 ^ t45;
    let t59 = t50 ^ t46;
    let t60 = t56 & t19;
    let t61 = t57 ^ t36;
    let t62 = t58 ^ t59;
    let t63 = t62 & t2;
    let t64 = t61 & t10;
    let t65 = t62 & t6;
    let t66 = t61 & t40;
    let t67 = t65 ^ t60;
    let t68 = t56 & t13;
    let t69 = t61 ^ t56;
    let t70 = t59 ^ t56;
    let t71 = t69 & t8;
    let t72 = t66 ^ t71;
    let t73 = t66 ^ t60;
    let t74 = t58 ^ t61;
    let t75 = t59 & t15;
    let t76 = t71 ^ t67;
    let t77 = t59 & t11;
    let t78 = t69 & t3;
    let t79 = t70 & t4;
    let t80 = t74 & t29;
    let t81 = t80 ^ t72;
    let t82 = t75 ^ t68;
    let t83 = t74 & t14;
    let t84 = t79 ^ t83;
    let t85 = t75 ^ t79;
    let t86 = t70 ^ t74;
    let t87 = t86 & t1;
    let t88 = t87 ^ t85;
    let t89 = t86 & t23;
    let t90 = t70 & t16;
    let t91 = t63 ^ t84;
    let t92 = t78 ^ t84;
    let t93 = t58 & t21;
    let t94 = t58 & t17;
    let t95 = t90 ^ t64;
    let t96 = t92 ^ t95;
    let t97 = t89 ^ t96;
    let y0 = t93 ^ t88;
    let t98 = t94 ^ t97;
    let y2 = t98 ^ t76;
    let y4 = t77 ^ t98;
    let y7 = t97 ^ t73;
    let y1 = t96 ^ t81;
    let t99 = y2 ^ t82;
    let t100 = y7 ^ t91;
    let t101 = y4 ^ t100;
    let t102 = t101 ^ t99;
    let t103 = y1 ^ t88;
    let y3 = t101 ^ t103;
    let t104 = y0 ^ t64;
    let y6 = t102 ^ t104;
    let y5 = t92 ^ t102;
    [y0, y1, y2, y3, y4, y5, y6, y7]
}

/// Adds 0x63 to every byte.
#[inline(always)]
pub(super) fn add_constant<W: Word>([x0, x1, x2, x3, x4, x5, x6, x7]: Planes<W>) -> Planes<W> {
    let ones = W::splat(0xff);
    [x0 ^ ones, x1 ^ ones, x2, x3, x4, x5 ^ ones, x6 ^ ones, x7]
}

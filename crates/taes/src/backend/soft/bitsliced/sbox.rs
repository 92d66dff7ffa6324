//! The S-box and its inverse as Boolean circuits, on every byte of a batch at once.
//!
//! The gates are those of `aes-sbox-a32-ad5-g110-gd23-xx78-3` (110 gates) and
//! `aes-invsbox-a32-ad5-g112-gd27-xx80-9` (112 gates), published by NIST's Circuit Complexity
//! project at <https://github.com/usnistgov/Circuits>. Their XNORs are gathered here into the
//! addition of the S-box's constant.

use super::word::{Planes, Word};

/// SubBytes.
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
    add_0x63([y0, y1, y2, y3, y4, y5, y6, y7])
}

/// InvSubBytes.
#[inline(always)]
pub(super) fn inv_sub_bytes<W: Word>(x: Planes<W>) -> Planes<W> {
    let [x0, x1, x2, x3, x4, x5, x6, x7] = add_0x63(x);
    let t1 = x7 ^ x4;
    let t2 = x6 ^ x4;
    let t3 = x4 ^ x3;
    let t4 = x7 ^ x6;
    let t5 = x7 ^ x2;
    let t6 = x3 ^ x0;
    let t7 = x6 ^ t1;
    let t8 = x0 ^ t3;
    let t9 = x5 ^ t5;
    let t10 = x1 ^ t8;
    let t11 = x3 ^ t7;
    let t12 = t7 ^ t8;
    let t13 = t9 ^ t7;
    let t14 = t1 & t7;
    let t15 = t2 & t8;
    let t16 = t2 ^ t10;
    let t17 = t14 ^ t11;
    let t18 = x1 ^ t15;
    let t19 = t4 & t12;
    let t20 = t3 ^ t16;
    let t21 = t19 ^ t16;
    let t22 = t1 ^ t20;
    let t23 = x5 ^ t20;
    let t24 = t5 ^ t20;
    let t25 = t20 & t9;
    let t26 = t23 ^ t8;
    let t27 = t12 ^ t24;
    let t28 = t25 ^ t19;
    let t29 = t22 & t13;
    let t30 = t16 & t23;
    let t31 = t3 & t24;
    let t32 = t31 ^ t23;
    let t33 = t27 ^ t17;
    let t34 = t29 ^ t6;
    let t35 = t30 ^ t21;
    let t36 = t10 & t26;
    let t37 = t11 & t27;
    let t38 = t36 ^ t32;
    let t39 = t37 ^ t33;
    let t40 = t31 ^ t34;
    let t41 = t37 ^ t18;
    let t42 = t39 ^ t40;
    let t43 = t38 ^ t41;
    let t44 = t39 ^ t28;
    let t45 = t38 ^ t35;
    let t46 = t40 ^ t28;
    let t47 = t41 ^ t35;
    let t48 = t42 & t43;
    let t49 = t48 ^ t45;
    let t50 = t48 ^ t46;
    let t51 = t44 & t49;
    let t52 = t50 & t47;
    let t53 = t48 ^ t52;
    let t54 = t48 ^ t51;
    let t55 = t52 ^ t45;
    let t56 = t51 ^ t46;
    let t57 = t55 ^ t56;
    let t58 = t45 & t53;
    let t59 = t46 & t54;
    let t60 = t55 & t9;
    let t61 = t56 & t23;
    let t62 = t55 & t20;
    let t63 = t56 & t16;
    let t64 = t58 ^ t43;
    let t65 = t59 ^ t42;
    let t66 = t62 ^ t63;
    let t67 = t57 & t24;
    let t68 = t57 & t3;
    let t69 = t64 ^ t55;
    let t70 = t65 ^ t56;
    let t71 = t64 ^ t65;
    let t72 = t62 ^ t68;
    let t73 = t64 & t13;
    let t74 = t65 & t26;
    let t75 = t64 & t22;
    let t76 = t65 & t10;
    let t77 = t57 ^ t71;
    let t78 = t67 ^ t76;
    let t79 = t74 ^ t61;
    let t80 = t69 & t7;
    let t81 = t70 & t8;
    let t82 = t71 & t27;
    let t83 = t69 & t1;
    let t84 = t70 & t2;
    let t85 = t71 & t11;
    let t86 = t68 ^ t85;
    let t87 = t74 ^ t81;
    let t88 = t80 ^ t61;
    let t89 = t77 & t12;
    let t90 = t77 & t4;
    let t91 = t84 ^ t86;
    let t92 = t90 ^ t72;
    let t93 = t82 ^ t87;
    let t94 = t81 ^ t88;
    let t95 = t83 ^ t86;
    let t96 = t91 ^ t78;
    let y0 = t75 ^ t92;
    let t97 = t89 ^ t96;
    let y1 = t96 ^ t93;
    let t98 = y0 ^ t76;
    let y7 = t97 ^ t79;
    let t99 = t73 ^ t97;
    let t100 = y1 ^ t92;
    let y4 = t60 ^ t99;
    let y2 = t99 ^ t94;
    let t101 = y7 ^ t95;
    let t102 = y4 ^ t101;
    let t103 = y2 ^ t66;
    let t104 = t102 ^ t103;
    let y3 = t102 ^ t100;
    let y6 = t104 ^ t98;
    let y5 = t91 ^ t104;
    [y0, y1, y2, y3, y4, y5, y6, y7]
}

#[inline(always)]
fn add_0x63<W: Word>([x0, x1, x2, x3, x4, x5, x6, x7]: Planes<W>) -> Planes<W> {
    let ones = W::splat(0xff);
    [x0 ^ ones, x1 ^ ones, x2, x3, x4, x5 ^ ones, x6 ^ ones, x7]
}

// The rules of rules.hoist, in PDL. peers.cpp registers the native functions.

pdl.pattern @addConstants : benefit(1) {
  %t = type
  %x = operand
  %a = attribute
  %a_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %a_value = result 0 of %a_op
  %b = attribute
  %b_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %b_value = result 0 of %b_op
  %inner = operation "arith.addi"(%x, %a_value : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %inner_value = result 0 of %inner
  %root = operation "arith.addi"(%inner_value, %b_value : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %n = apply_native_rewrite "sum"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %n_op = operation "arith.constant" {"value" = %n} -> (%t : !pdl.type)
    %n_value = result 0 of %n_op
    %new = operation "arith.addi"(%x, %n_value : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @addNegation : benefit(1) {
  %t = type
  %x = operand
  %y = operand
  %c = attribute
  %c_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %c_value = result 0 of %c_op
  apply_native_constraint "isZero"(%c : !pdl.attribute)
  %inner = operation "arith.subi"(%c_value, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %inner_value = result 0 of %inner
  %root = operation "arith.addi"(%x, %inner_value : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "arith.subi"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @factor : benefit(1) {
  %t = type
  %x = operand
  %a = operand
  %b = operand
  %p = operation "arith.muli"(%x, %a : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %p_value = result 0 of %p
  %q = operation "arith.muli"(%x, %b : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %q_value = result 0 of %q
  apply_native_constraint "hasOneUse"(%p : !pdl.operation)
  apply_native_constraint "hasOneUse"(%q : !pdl.operation)
  %root = operation "arith.addi"(%p_value, %q_value : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %sum = operation "arith.addi"(%a, %b : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    %sum_value = result 0 of %sum
    %new = operation "arith.muli"(%x, %sum_value : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @subConstant : benefit(1) {
  %t = type
  %x = operand
  %c = attribute
  %c_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %c_value = result 0 of %c_op
  %root = operation "arith.subi"(%x, %c_value : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %n = apply_native_rewrite "negation"(%c : !pdl.attribute) : !pdl.attribute
    %n_op = operation "arith.constant" {"value" = %n} -> (%t : !pdl.type)
    %n_value = result 0 of %n_op
    %new = operation "arith.addi"(%x, %n_value : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @mulPowerOfTwo : benefit(1) {
  %t = type
  %x = operand
  %c = attribute
  %c_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %c_value = result 0 of %c_op
  %root = operation "arith.muli"(%x, %c_value : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "isPowerOfTwo"(%c : !pdl.attribute)
  rewrite %root {
    %n = apply_native_rewrite "log2"(%c : !pdl.attribute) : !pdl.attribute
    %n_op = operation "arith.constant" {"value" = %n} -> (%t : !pdl.type)
    %n_value = result 0 of %n_op
    %new = operation "arith.shli"(%x, %n_value : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @divPowerOfTwo : benefit(1) {
  %t = type
  %x = operand
  %c = attribute
  %c_op = operation "arith.constant" {"value" = %c} -> (%t : !pdl.type)
  %c_value = result 0 of %c_op
  %root = operation "arith.divui"(%x, %c_value : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  apply_native_constraint "isPowerOfTwo"(%c : !pdl.attribute)
  rewrite %root {
    %n = apply_native_rewrite "log2"(%c : !pdl.attribute) : !pdl.attribute
    %n_op = operation "arith.constant" {"value" = %n} -> (%t : !pdl.type)
    %n_value = result 0 of %n_op
    %new = operation "arith.shrui"(%x, %n_value : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @xorConstants : benefit(1) {
  %t = type
  %x = operand
  %a = attribute
  %a_op = operation "arith.constant" {"value" = %a} -> (%t : !pdl.type)
  %a_value = result 0 of %a_op
  %b = attribute
  %b_op = operation "arith.constant" {"value" = %b} -> (%t : !pdl.type)
  %b_value = result 0 of %b_op
  %inner = operation "arith.xori"(%x, %a_value : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %inner_value = result 0 of %inner
  %root = operation "arith.xori"(%inner_value, %b_value : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %n = apply_native_rewrite "bitXor"(%a, %b : !pdl.attribute, !pdl.attribute) : !pdl.attribute
    %n_op = operation "arith.constant" {"value" = %n} -> (%t : !pdl.type)
    %n_value = result 0 of %n_op
    %new = operation "arith.xori"(%x, %n_value : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @absorb : benefit(1) {
  %t = type
  %x = operand
  %y = operand
  %inner = operation "arith.ori"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  %inner_value = result 0 of %inner
  %root = operation "arith.andi"(%x, %inner_value : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

% Checks what has no interpreted twin: the functions of directives.tym, which are in the oct-file `library`.
function check_declarations(library)
  for name = {'from_zero', 'wrapped', 'unchecked', 'converted', 'EOF'}, autoload(name{1}, library); end
  m = [1 2 3; 4 5 6];
  assert(nthargout(1:3, @from_zero, m, 0), {1, 6, [0 2; 0 5]});
  fail('from_zero(m, 6)', 'out of bound 6.*counts from 1');
  fail('from_zero(m, -1)', 'counts from 1');
  assert(EOF(1), 2);
  assert(wrapped(intmax), int32(-1));
  assert(nthargout(1:2, @unchecked, m), {[7 2 3; 4 5 6], int32([4 2])});
  assert(m, [1 2 3; 4 5 6]);

  [n, f, b, z] = converted(2.5, int8(3));
  assert(n, int32(3));
  assert(f, single(3));
  assert(b, true);
  assert(z, zeros(2, 3, 'int32'));
  assert(converted(-Inf, true), intmin);
  fail('converted(1, 0.5)', 'createArray: 0.5 is not a valid size');
  fail('converted(1, 1e15)', 'out of memory');

  fail('converted(1)', 'too few inputs');
  fail('converted(1, 2, 3)', 'too many inputs');
  fail('[a, b] = wrapped(1)', 'too many outputs');
  for wrong = {'a', {1}, struct(), @sin, 1i, sparse(1), [1 2], []}
    value = wrong{1};
    fail('wrapped(value)', "wrapped: argument 'x' must be one real number");
  end
  for wrong = {'ab', {1}, struct(), @sin, [1i 2], sparse(m)}
    value = wrong{1};
    fail('unchecked(value)', "unchecked: argument 'x' must be an array of real numbers");
  end
  disp('declarations hold');
end

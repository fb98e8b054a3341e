% Writes functions that apply each native operation to each mix of types, and returns calls on corner values.
function calls = operator_calls(path)
  reals = [0 -0 1 -1 2 3 -7 0.5 -2.5 0.1 0.3 0.49999999999999994 2147483646.5 -2147483648.5 1e300 Inf -Inf NaN];
  values = struct('real', reals, 'float', single(reals), 'bool', [true false], ...
                  'int', int32([0 1 -1 2 3 -7 31 46341 16777217 intmax intmin]));
  any_value = @(v) true(size(v));
  no_nan = @(v) ~isnan(v);
  % Which of 0 and -0 is the larger differs between Octave's own code paths.
  one_zero = @(v) v ~= 0 | 1 ./ double(v) > 0;
  bits = @(v) v >= 0 & v == fix(v) & v < 1e6;
  % Octave itself traps on the remainder of intmin by -1.
  no_minus_one = @(v) int32(v) ~= -1;
  operations = {
    'x + y', any_value; 'x - y', any_value; 'x .* y', any_value; 'x ./ y', any_value; 'x < y', any_value;
    'x == y', any_value; 'x >= y', any_value; 'max(x, y)', one_zero; 'min(x, y)', one_zero;
    'x & y', no_nan; 'xor(x, y)', no_nan; 'mod(x, y)', no_minus_one; 'rem(x, y)', no_minus_one;
    'x .^ y', any_value; 'bitand(x, y)', bits; 'bitxor(x, y)', bits; 'bitshift(x, y)', bits};
  unary = {
    '-x', any_value; 'abs(x)', any_value; 'sign(x)', any_value; 'round(x)', any_value; 'fix(x)', any_value;
    'floor(x)', any_value; 'int32(x)', any_value; 'single(x)', any_value; 'isnan(x)', any_value; '~x', no_nan;
    'x + 1', any_value; '3 * x', any_value; 'x > 2', any_value; 'x .^ 2', any_value; 'sqrt(x)', @(v) ~(v < 0);
    'log(x)', @(v) ~(v < 0); 'log2(x)', @(v) ~(v < 0); 'log10(x)', @(v) ~(v < 0); 'asin(x)', @(v) abs(v) <= 1;
    'acos(x)', @(v) abs(v) <= 1; 'exp(x)', any_value; 'sin(x)', any_value; 'tanh(x)', any_value};
  mixes = {'real', 'real'; 'int', 'int'; 'float', 'float'; 'int', 'real'; 'real', 'int'; 'real', 'float'; 'int', 'float'};

  file = fopen(path, 'w');
  calls = {};
  for mix = [mixes; {'bool', 'bool'}]'
    [left, right] = mix{:};
    list = operations;
    if ~strcmp(left, right), list = list(1:14, :); else list = [list; unary]; end
    if strcmp(left, 'bool'), list = list([1:11, 18:19, 21:25], :); end
    name = ['apply_' left '_' right];
    whole_arrays = any(strcmp(name, {'apply_real_real', 'apply_int_real'}));
    write_function(file, name, left, right, '', list(:, 1));
    if whole_arrays, write_function(file, [name '_arrays'], left, right, 'Array', list(:, 1)); end
    for k = 1:rows(list)
      xs = values.(left)(list{k, 2}(values.(left)));
      ys = values.(right)(list{k, 2}(values.(right)));
      if ~any(list{k, 1} == 'y'), ys = ys(1); end
      [i, j] = ndgrid(1:numel(xs), 1:numel(ys));
      if whole_arrays, calls{end + 1} = {[name '_arrays'], k, xs(i), ys(j)}; end
      % A row at a time, so that a complex result hides little.
      for x = xs, calls{end + 1} = {name, k, repmat(x, size(ys)), ys}; end
    end
  end
  fclose(file);
end

function write_function(file, name, left, right, suffix, expressions)
  fprintf(file, 'function [realArray all, r] = %s(real k, %sArray xs, %sArray ys)\nall = [];\n', name, left, right);
  if isempty(suffix)
    fputs(file, "for i = 1:numel(xs)\nx = xs(i); y = ys(i);\n");
  else
    fputs(file, "for i = 1:1\nx = xs; y = ys;\n");
  end
  fputs(file, "switch k\n");
  for k = 1:numel(expressions), fprintf(file, 'case %d, r = %s;\n', k, expressions{k}); end
  fputs(file, "end\nall = [all, double(r)];\nend\nend\n");
end

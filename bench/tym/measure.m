% Prints the tables of `run`, from the folder that holds its oct-files.
function measure()
  rand('state', 1);
  measure_products();
  measure_examples();
end

% The best of several rounds, in each of which every call takes its turn. The results must be equal.
function seconds = best_times(calls, rounds)
  seconds = Inf(size(calls));
  expected = calls{1}();
  for round = 1:rounds
    for k = 1:numel(calls)
      start = tic;
      result = calls{k}();
      seconds(k) = min(seconds(k), toc(start));
      assert(isequal(result, expected));
    end
  end
end

function z = interpreted_product(x, y)
  z = zeros(rows(x), columns(y));
  for i = 1:rows(x)
    for j = 1:columns(y)
      z(i, j) = 0;
      for k = 1:columns(x)
        z(i, j) = z(i, j) + x(i, k) * y(k, j);
      end
    end
  end
end

function measure_products()
  for name = {'real_checked', 'int_unchecked', 'int_checked', 'int_wrapping'}
    autoload(name{1}, fullfile(pwd, 'real_unchecked.oct'));
  end
  for n = [100 300]
    [x, y] = deal(rand(n), rand(n));
    [a, b] = deal(int32(100 * x), int32(100 * y));
    rounds = round(3e6 / n^2);
    reals = best_times({@() real_unchecked(x, y), @() real_checked(x, y), @() by_hand(x, y, false), ...
                        @() by_hand(x, y, true)}, rounds);
    ints = best_times({@() int_unchecked(a, b), @() int_checked(a, b), @() by_hand(a, b, false), ...
                       @() by_hand(a, b, true), @() int_wrapping(a, b)}, rounds / 3);
    % A whole product takes the interpreter minutes, and each column costs the same.
    part = 3e5 / n^2;
    part = y(:, 1:floor(part));
    start = tic;
    z = interpreted_product(x, part);
    interpreted = toc(start) * n / columns(part);
    assert(isequal(z, real_checked(x, part)));

    printf('n = %d, ms  unchecked   checked  hand ijk  hand jki  checked/unchecked  checked/ijk  checked/jki\n', n);
    for row = {'real', reals; 'int', ints}'
      t = row{2};
      printf('%-11s %10.3f%10.3f%10.3f%10.3f%19.2f%13.2f%13.2f\n', row{1}, 1e3 * t(1:4), t(2) ./ t([1 3 4]));
    end
    printf('int with no_saturation %.3f; real, interpreted %.0f (scaled from %d columns)\n\n', 1e3 * ints(5), ...
           1e3 * interpreted, columns(part));
  end
end

function measure_examples()
  ints = @(n) int32(1 + 20 * rand(1, n));
  calls = {{'mandelbrot', 80, int32(100)}, {'heapsort', rand(1, 3000)}, {'heat', rand(100), 5}, ...
           {'fourier', rand(1, 2048), rand(1, 2048)}, {'nbody', rand(3, 40), rand(3, 40), rand(1, 40), 0.01, 10}, ...
           {'edit_distance', ints(200), ints(200)}, {'knapsack', ints(50), ints(50), int32(1000)}, {'sieve', 50000}};
  eval(plain_octave(fileread('examples.tym')));
  printf('%-14s %15s %12s %8s\n', 'example', 'interpreted, ms', 'compiled, ms', 'ratio');
  for k = 1:numel(calls)
    call = calls{k};
    start = tic;
    expected = feval(call{:});
    interpreted = toc(start);
    clear('-f', call{1});
    autoload(call{1}, fullfile(pwd, 'mandelbrot.oct'));
    compiled = best_times({@() feval(call{:})}, 20);
    assert(isequal(feval(call{:}), expected));
    printf('%-14s %15.0f %12.3f %8.0f\n', call{1}, 1e3 * interpreted, 1e3 * compiled, interpreted / compiled);
  end
end

% Writes seeded random loop nests, with every kind of dependence, and returns calls that stay in range,
% that fail, and that grow an array.
function calls = nest_calls(path, count)
  rand('state', 3);
  file = fopen(path, 'w');
  calls = {};
  for number = 1:count
    name = sprintf('nest%d', number);
    fprintf(file, 'function [a, b, t, i, j] = %s(realArray a, realArray b, real n, int m)\nt = 1;\n', name);
    fprintf(file, 'for i = %s\n', pick('2:n', 'n:-1:2', '2:2:m', '2:rows(b) - 1'));
    % Without shifts, the iterations are often independent enough for the loop to be split.
    shifts = pick({''}, {'', '', ' + 1', ' - 1'}, {'', '', '', '', ' + 1', ' - 1'});
    statement = @(counters) random_statement(counters, shifts);
    if rand < 0.4, fputs(file, statement({'i', '2'})); end
    fprintf(file, 'for j = %s\n', pick('2:m', '2:n', 'm:-1:2', '2:n', '2:i'));
    if rand < 0.6, fputs(file, statement({'i', 'j'})); end
    if rand < 0.3
      fprintf(file, "for k = 2:n\n%send\n", statement({'i', pick('j', 'k'), 'k'}));
    else
      fputs(file, statement({'i', 'j'}));
    end
    fputs(file, "end\nend\nend\n");
    for sizes = [7 7 6 5; 5 7 6 6; 7 4 4 6]'
      calls{end + 1} = {name, rand(sizes(1)), rand(sizes(2)), sizes(3), int32(sizes(4))};
    end
  end
  fclose(file);
end

function choice = pick(varargin)
  choice = varargin{ceil(rand * nargin)};
end

function text = random_element(counters, shifts)
  if rand < 0.1, counters = counters(randperm(numel(counters))); end
  shift = @() pick(shifts{:});
  text = sprintf('%s(%s%s, %s%s)', pick('a', 'b'), counters{1}, shift(), pick(counters{2:end}), shift());
end

function text = random_statement(counters, shifts)
  element = @(counters) random_element(counters, shifts);
  value = sprintf('%s * 0.7 - %s', element(counters), pick(element(counters), 'i', 'n / 3', 't'));
  store = [element(counters) ' = '];
  text = [pick([store value], [store value], [store value], [store value], ['t = ' value '; ' store 't'], ...
               ['t += ' value], ['if ' element(counters) ' > 0.5, ' store value '; end']) ";\n"];
end

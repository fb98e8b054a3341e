% Makes each call twice: to the functions of FOLDER/NAME.tym, interpreted without their declarations, and to
% those of FOLDER/NAME.oct. A call is {function, arguments...}. Prints each difference, then a count.
function compare_with_interpreter(folder, name, calls)
  warning('off', 'all');
  plain = fullfile(folder, 'plain_functions.m');
  file = fopen(plain, 'w');
  fputs(file, ["1;\n" plain_octave(fileread(fullfile(folder, [name '.tym'])))]);
  fclose(file);
  source(plain);
  wanted = cellfun(@(call) nargout(call{1}), calls, 'UniformOutput', false);
  expected = cellfun(@outcome, calls, wanted, 'UniformOutput', false);

  functions = unique(cellfun(@(call) call{1}, calls, 'UniformOutput', false));
  clear('-f', functions{:});
  for k = 1:numel(functions)
    autoload(functions{k}, fullfile(folder, [name '.oct']));
    assert(exist(functions{k}), 3);
  end
  differences = 0;
  for k = 1:numel(calls)
    before = describe(calls{k});
    actual = outcome(calls{k}, wanted{k});
    if ~strcmp(describe(calls{k}), before), actual = 'changed its arguments'; end
    if ~agree(expected{k}, actual)
      differences++;
      printf('%s\n  interpreted: %s\n  compiled:    %s\n', before, expected{k}, actual);
    end
  end
  printf('%d calls, %d differences\n', numel(calls), differences);
end

function same = agree(expected, actual)
  % A typed value cannot be complex, so that case is an error.
  same = strcmp(expected, actual) || (any(strfind(expected, 'complex')) && any(strfind(actual, 'complex')));
end

function text = outcome(call, wanted)
  rand('state', 7);
  results = cell(1, wanted);
  try
    [results{:}] = feval(call{:});
    text = describe(results);
  catch failure
    text = sprintf('error [%s] %s', failure.identifier, failure.message);
  end
end

% Tells apart classes, shapes, the two zeros and neighbouring doubles.
function text = describe(values)
  text = '';
  for k = 1:numel(values)
    value = values{k};
    if ischar(value)
      text = [text value ' '];
    elseif is_function_handle(value)
      text = [text func2str(value) ' '];
    else
      text = [text sprintf('%s%s( %s) ', class(value), sprintf('.%d', size(value)), sprintf('%.17g ', real(value)))];
      if iscomplex(value), text = [text sprintf('complex( %s) ', sprintf('%.17g ', imag(value)))]; end
    end
  end
end

set debuginfod enabled off
# "set cuda break_on_launch application" or "... none".
define set cuda
  if sizeof("$arg1") == sizeof("application")
    shell test "$STANDIN" != no_stop
    if !$_shell_exitcode
      break standin_entered
      set $standin_stop = $bpnum
    end
  else
    delete $standin_stop
  end
end

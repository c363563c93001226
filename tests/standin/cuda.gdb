set debuginfod enabled off
set $standin_stop = 0
# The one session that removes this file finds no thread by its coordinates.
shell rm -- "$STANDIN_MISSES_ONCE" 2>/dev/null
set $standin_misses = !$_shell_exitcode
# "set cuda break_on_launch application" or "... none".
define set cuda
  if sizeof("$arg1") == sizeof("application")
    shell test "$STANDIN" != no_stop
    if !$_shell_exitcode
      shell test "$STANDIN" = threads
      if $_shell_exitcode
        break standin_entered
      else
        break standin_thread
      end
      set $standin_stop = $bpnum
    end
  else
    if $standin_stop
      delete $standin_stop
      set $standin_stop = 0
    end
  end
end
# "info cuda threads block (X,Y,Z) thread (X,Y,Z)". Only the thread in focus has started and not ended.
define info cuda
  eval "shell test '$arg2$arg4' = '(%d,0,0)(%d,0,0)'", blockIdx.x, threadIdx.x
  if !$_shell_exitcode && !$standin_misses
    printf "* $arg2 $arg4 0x%016lx\n", $pc
  end
end
# The focus cannot move, so every form of this command only shows it.
define cuda
  printf "block (%d,0,0)\n", blockIdx.x
end

printf "value=%d\n", value

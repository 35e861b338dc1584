#!/bin/busybox sh
# shellcheck shell=dash
# The first process of the lab's guest: runs what guest.py put in /job, then powers off.
/bin/busybox --install -s /bin
export PATH=/usr/bin:/bin HOME=/root LANG=C.UTF-8 TERM=tmux-256color
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
mount -t cgroup2 cgroup /sys/fs/cgroup
# Kernel messages would mix with the results on the serial line.
dmesg -n 1
mkdir -p /root /home/user /results /tmp
chown 1000:1000 /home/user
chmod 1777 /tmp
cd /tmp || exit

if [ -e /job/screen ]; then
    setsid cttyhack sh /job/screen
    echo "guest: exit status $?"
else
    for script in /job/*; do
        name=${script##*/}
        sh "$script" </dev/null >"/results/$name.out" 2>"/results/$name.err"
        status=$?
        echo "guest: result,$status,$(base64 -w 0 "/results/$name.out"),$(base64 -w 0 "/results/$name.err"),"
    done
fi
poweroff -f

package android.app;

import android.content.ComponentName;
import android.content.Context;
import android.content.Intent;
import android.content.ServiceConnection;
import android.os.IBinder;
import android.os.Parcel;
import java.util.ArrayList;
import java.util.List;
import patchproof.guest.Channel;
import patchproof.guest.Fields;

/** The client's end of bound services. */
final class ServiceConnections {
    /** A binding's id is its index. */
    private final List<Binding> mBindings = new ArrayList<Binding>();

    private static final class Binding {
        ServiceConnection connection; // null once it is unbound
        ComponentName service;
        int servicePid;
        boolean isConnected;
    }

    synchronized boolean bindService(Intent intent, ServiceConnection connection, int flags) {
        if ((flags & Context.BIND_AUTO_CREATE) == 0) {
            throw Channel.exitWithMissingApi("android.content.Context.bindService without BIND_AUTO_CREATE");
        }
        Binding binding = new Binding();
        binding.connection = connection;
        List<Object> request = new ArrayList<Object>();
        request.add("@bind");
        request.add(mBindings.size());
        intent.writeTo(request);
        mBindings.add(binding);
        Fields reply = Channel.ask(request.toArray());
        if (!reply.hasNext()) {
            return false;
        }
        binding.service = new ComponentName(reply.next(), reply.next());
        binding.servicePid = reply.nextInt();
        return true;
    }

    synchronized void unbindService(ServiceConnection connection) {
        boolean isRegistered = false;
        for (int bindingId = 0; bindingId < mBindings.size(); bindingId++) {
            Binding binding = mBindings.get(bindingId);
            if (binding.connection != connection) {
                continue;
            }
            isRegistered = true;
            binding.connection = null;
            if (binding.service != null) {
                Channel.sendToProcess(binding.servicePid, "unbind", Channel.pid, bindingId);
            }
        }
        if (!isRegistered) {
            throw new IllegalArgumentException("Service not registered: " + connection);
        }
    }

    /** Handles "connected BINDING_ID BINDER". */
    void handleConnected(Fields message) {
        Binding binding = copyBindings().get(message.nextInt());
        IBinder binder = Parcel.decodeField(message.next()).readStrongBinder();
        ServiceConnection connection = binding.connection;
        if (connection != null && binder != null) {
            binding.isConnected = true;
            connection.onServiceConnected(binding.service, binder);
        }
    }

    void handleProcessDeath(int pid) {
        for (Binding binding : copyBindings()) {
            ServiceConnection connection = binding.connection;
            if (connection != null && binding.isConnected && binding.servicePid == pid) {
                binding.isConnected = false;
                connection.onServiceDisconnected(binding.service);
            }
        }
    }

    private synchronized List<Binding> copyBindings() {
        return new ArrayList<Binding>(mBindings);
    }
}

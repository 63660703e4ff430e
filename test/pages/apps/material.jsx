import * as M from '@mui/material';
import { useState } from 'react';
import { createRoot } from 'react-dom/client';
import Select from 'react-select';

const TAGS = ['Urgent', 'Billing', 'Hardware'].map((label) => ({ label, value: label }));

function Booking() {
  const [form, setForm] = useState({ name: '', plan: '', city: null, newsletter: false, seats: 1, tags: [] });
  const [tab, setTab] = useState(0);
  const [asking, setAsking] = useState(false);
  const [saved, setSaved] = useState('');
  const set = (change) => setForm((before) => ({ ...before, ...change }));
  async function save() {
    const reply = await fetch('/save', { method: 'POST', body: JSON.stringify(form) });
    setSaved(await reply.text());
    setAsking(false);
  }
  return (
    <M.Stack spacing={2}>
      <M.Tabs value={tab} onChange={(_, next) => setTab(next)}>
        <M.Tab label="Person" />
        <M.Tab label="Extras" />
      </M.Tabs>
      {tab === 0 ? (
        <>
          <M.TextField label="Full name" value={form.name} onChange={(e) => set({ name: e.target.value })} />
          <M.TextField select label="Plan" value={form.plan} onChange={(e) => set({ plan: e.target.value })}>
            <M.MenuItem value="solo">Solo</M.MenuItem>
            <M.MenuItem value="team">Team</M.MenuItem>
          </M.TextField>
          <M.Autocomplete
            options={['Portland', 'Porto', 'Quito']}
            onChange={(_, city) => set({ city })}
            renderInput={(props) => <M.TextField {...props} label="City" />}
          />
        </>
      ) : (
        <>
          <M.FormControlLabel
            label="Newsletter"
            control={<M.Switch onChange={(_, newsletter) => set({ newsletter })} />}
          />
          <M.Slider aria-label="Seats" value={form.seats} max={9} onChange={(_, seats) => set({ seats })} />
          <Select
            isMulti
            aria-label="Tags"
            options={TAGS}
            onChange={(tags) => set({ tags: tags.map(({ value }) => value) })}
          />
        </>
      )}
      <M.Button onClick={() => setAsking(true)}>Book</M.Button>
      <M.Dialog open={asking}>
        <M.DialogTitle>Book for {form.name}?</M.DialogTitle>
        <M.Button onClick={save}>Confirm</M.Button>
      </M.Dialog>
      <M.Snackbar open={saved !== ''} message={saved} />
    </M.Stack>
  );
}

createRoot(document.querySelector('#app')).render(<Booking />);
